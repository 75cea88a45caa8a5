"""What a client may send as content. Defaults are not here, but in `raiz.runtime.content`."""

import re
import zoneinfo
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import rfc8785
from babel import Locale, UnknownLocaleError
from django.core.validators import RegexValidator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from jsonschema import Draft202012Validator, SchemaError
from rest_framework import serializers
from rest_framework.serializers import ValidationError

from raiz.common.json import Json
from raiz.runtime.tools import BUILT_IN
from raiz.web.serializers import Input, Many, Text
from raiz.workspaces.secrets import ONE_LINE

MAX_INSTRUCTIONS = 100_000
MAX_DOCUMENT = 1_000_000
REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"]
HEADER_NAME = re.compile(r"[\w-]{1,100}", re.ASCII)
RESERVED_HEADERS = {"host", "content-length", "transfer-encoding", "x-raiz-simulation"}
TOOL_NAME = RegexValidator(r"\A[A-Za-z0-9_-]+\Z", gettext_lazy("Use only letters without accents, digits, _ and -."))

known_zones = cache(zoneinfo.available_timezones)


def hashable(value: Any) -> None:
    try:
        rfc8785.dumps(value)
    except rfc8785.CanonicalizationError:
        raise ValidationError(_("A number is too large to keep exactly. Write it as text.")) from None


def refuse_repeats(values: Iterable[str]) -> None:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValidationError(_("%(value)r is used more than once. Make each one different.") % {"value": repeated[0]})


class SkillInput(Input):
    name = Text(200)
    description = Text(2000, required=False, allow_blank=True)
    instructions = Text(MAX_INSTRUCTIONS, required=False, allow_blank=True)


class RequestInput(Input):
    method = serializers.ChoiceField(["GET", "POST", "PUT", "PATCH", "DELETE"], required=False)
    url = Text(2000, validators=[ONE_LINE])
    headers = serializers.DictField(child=Text(8000, validators=[ONE_LINE]), required=False)

    def validate_url(self, url: str) -> str:
        try:
            parts = urlsplit(url)
            is_web_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_web_address = False
        if not is_web_address:
            raise ValidationError(_("Give a full address that begins with https:// or http://."))
        if re.search(r"[{}@\\\s]", parts.netloc):
            raise ValidationError(_("The host must be fixed. Put placeholders after it, and passwords in a header."))
        return url

    def validate_headers(self, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            if not HEADER_NAME.fullmatch(name) or name.lower() in RESERVED_HEADERS:
                raise ValidationError(_("%(name)r cannot be used as a header.") % {"name": name[:100]})
        return headers


class ToolInput(Input):
    name = Text(64, validators=[TOOL_NAME])
    description = Text(5000, required=False, allow_blank=True)
    parameters = serializers.DictField(required=False, validators=[hashable])
    request = RequestInput(required=False, allow_null=True)
    sample_result = serializers.JSONField(required=False, allow_null=True, validators=[hashable])
    in_simulation = serializers.ChoiceField(["call", "sample"], required=False)

    def validate_name(self, name: str) -> str:
        if name in BUILT_IN:
            raise ValidationError(_("A built-in tool has this name. Choose another."))
        return name

    def validate_parameters(self, schema: Json) -> Json:
        try:
            Draft202012Validator.check_schema(schema)
        except SchemaError as fault:
            raise ValidationError(_("This is not a JSON Schema: %(cause)s") % {"cause": fault.message[:200]}) from None
        except RecursionError:
            raise ValidationError(_("This schema nests too deeply. Flatten it.")) from None
        if schema.get("type") != "object":
            raise ValidationError(_('The schema must have "type": "object".'))
        return schema

    def validate(self, tool: Json) -> Json:
        if (tool.get("request") or {}).get("method", "GET") != "GET" and "in_simulation" not in tool:
            message = _("This tool changes data. Say whether simulations really call it (call) or not (sample).")
            raise ValidationError({"inSimulation": message})
        return tool


class DocumentInput(Input):
    title = Text(200)
    text = Text(MAX_DOCUMENT, allow_blank=True)


class NodeInput(Input):
    id = Text(64)
    type = serializers.ChoiceField(["step", "end", "handoff"])
    label_ = Text(200, required=False, allow_blank=True)
    instructions = Text(MAX_INSTRUCTIONS, required=False, allow_blank=True)
    outcome = serializers.ChoiceField(["resolved", "abandoned", "handoff", "error", "unknown"], required=False)


class EdgeInput(Input):
    from_ = Text(64)
    to = Text(64)
    condition = Text(2000, required=False, allow_blank=True)


class FlowInput(Input):
    start = Text(64, required=False, allow_blank=True)
    nodes = Many(NodeInput, 500, required=False)
    edges = Many(EdgeInput, 2000, required=False)

    def validate_nodes(self, nodes: list[Json]) -> list[Json]:
        refuse_repeats(node["id"] for node in nodes)
        return nodes


class ContentInput(Input):
    instructions = Text(MAX_INSTRUCTIONS, required=False)
    skills = Many(SkillInput, 100, required=False)
    integration_skills = Many(ToolInput, 100, required=False)
    model = Text(200, required=False, validators=[ONE_LINE])
    reasoning_effort = serializers.ChoiceField(REASONING_EFFORTS, required=False, allow_null=True)
    knowledge = Many(DocumentInput, 500, required=False)
    flow = FlowInput(required=False, allow_null=True)
    language = Text(20, required=False)
    timezone = Text(64, required=False)

    def validate_integrationSkills(self, tools: list[Json]) -> list[Json]:
        refuse_repeats(tool["name"] for tool in tools)
        return tools

    def validate_language(self, language: str) -> str:
        try:
            Locale.parse(language, sep="-")
        except (ValueError, UnknownLocaleError):
            raise ValidationError(_("Give a language code, such as es, en or pt-BR.")) from None
        return language

    def validate_timezone(self, zone: str) -> str:
        if zone not in known_zones():
            raise ValidationError(_("Give a time zone's name, such as America/Bogota."))
        return zone
