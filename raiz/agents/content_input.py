"""What a client may send as content: the fields of `raiz.runtime.content`, and the checks that need a message."""

import re
import zoneinfo
from collections import Counter
from collections.abc import Iterable
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, get_args, get_origin
from urllib.parse import urlsplit

import rfc8785
from babel import Locale, UnknownLocaleError
from django.core.validators import RegexValidator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from jsonschema import Draft202012Validator, SchemaError
from pydantic.fields import FieldInfo
from rest_framework import serializers
from rest_framework.serializers import ValidationError

from raiz.common.json import Json
from raiz.runtime.content import Content, Document, Edge, Endpoint, Flow, HttpRequest, Node, Part, Rule, Skill, Tool
from raiz.runtime.http_template import CONTACT_PLACEHOLDERS, unknown_placeholders, url_arguments
from raiz.runtime.tools import BUILT_IN
from raiz.web.serializers import Input, Many, Text
from raiz.workspaces.serializers import ONE_LINE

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


def refuse_unknown_placeholders(template: object) -> None:
    if unknown := unknown_placeholders(template):
        known = ", ".join("{{" + name + "}}" for name in (*CONTACT_PLACEHOLDERS, "secret.NAME"))
        message = _("Raíz cannot fill in %(placeholder)s. Use one of these: %(known)s.")
        raise ValidationError(message % {"placeholder": unknown[0][:100], "known": known})


# A subclass names a `part`, and gets a field for each of the part's own.
class PartInput(Input):
    part: ClassVar[type[Part]]
    all_optional: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "part" in vars(cls):
            SHAPES[cls.part] = cls
            cls._declared_fields = {
                "from" if info.alias == "from" else name: _field(info, cls.all_optional)
                for name, info in cls.part.model_fields.items()
            }


SHAPES: dict[type[Part], type[PartInput]] = {}


def _field(info: FieldInfo, is_optional: bool) -> serializers.Field[Any, Any, Any, Any]:
    rule = Rule.of(info)
    options: Json = {} if (info.is_required() or rule.required) and not is_optional else {"required": False}
    kind: Any = info.annotation
    if isinstance(kind, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
        options["allow_null"] = True
    text: Json = {"allow_blank": rule.blank, "validators": [ONE_LINE] if rule.one_line else []}
    if rule.choices or get_origin(kind) is Literal:
        return serializers.ChoiceField(list(rule.choices or get_args(kind)), **options)
    if kind is str:
        return Text(rule.most, **text, **options)
    if kind == dict[str, str]:
        return serializers.DictField(child=Text(rule.most, **text), **options)
    if kind == Json:
        return serializers.DictField(validators=[hashable], **options)
    if kind is Any:
        return serializers.JSONField(allow_null=True, validators=[hashable], **options)
    if get_origin(kind) is list:
        return Many(SHAPES[get_args(kind)[0]], rule.most, **options)
    return SHAPES[kind](**options)


class SkillInput(PartInput):
    part = Skill


class AddressInput(PartInput):
    """The rules that a tool's request and an endpoint share."""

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
        refuse_unknown_placeholders(url)
        return url

    def validate_headers(self, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            if not HEADER_NAME.fullmatch(name) or name.lower() in RESERVED_HEADERS:
                raise ValidationError(_("%(name)r cannot be used as a header.") % {"name": name[:100]})
        refuse_unknown_placeholders(headers)
        return headers

    def validate_body(self, body: Json) -> Json:
        refuse_unknown_placeholders(body)
        return body


class EndpointInput(AddressInput):
    part = Endpoint

    def validate_url(self, url: str) -> str:
        if url_arguments(HttpRequest(url=super().validate_url(url))):
            raise ValidationError(_("This address has no parameters to fill in. Remove the part in braces."))
        return url


class RequestInput(AddressInput):
    part = HttpRequest

    def validate(self, request: Json) -> Json:
        if request.get("body") and not HttpRequest(**request).has_body:
            raise ValidationError({"body": _("A GET or a DELETE has no body. Put these fields in the address.")})
        return request


class ToolInput(PartInput):
    part = Tool

    def get_fields(self) -> Json:
        fields = super().get_fields()
        fields["name"].validators.insert(0, TOOL_NAME)
        return fields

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
        if Tool(**tool).changes_data and "in_simulation" not in tool:
            message = _("This tool changes data. Say whether simulations really call it (call) or not (sample).")
            raise ValidationError({"inSimulation": message})
        return tool


class DocumentInput(PartInput):
    part = Document


class NodeInput(PartInput):
    part = Node


class EdgeInput(PartInput):
    part = Edge


class FlowInput(PartInput):
    part = Flow

    def validate_nodes(self, nodes: list[Json]) -> list[Json]:
        refuse_repeats(node["id"] for node in nodes)
        return nodes


class ContentInput(PartInput):
    part = Content
    all_optional = True  # It is a change to content. A new agent's input asks for the instructions again.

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
