"""Turns a conversation as a folder has it, with times relative to now, into the body that the API takes."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from babel import Locale
from babel.dates import format_date
from django.utils.translation import gettext as _
from rest_framework import serializers

from raiz.agents.models import Agent
from raiz.common.errors import InvalidInput
from raiz.common.json import Json, dumps, loads
from raiz.runtime.content import Flow
from raiz.runtime.tools import GO_TO
from raiz.web.serializers import Input, validated

ROLES = ("contact", "agent", "team")
USUAL_PAUSE_SECONDS = 40
DAY_PLACEHOLDER = re.compile(r"<day([+-]\d{1,3})>")


class Script(NamedTuple):
    start: datetime
    conversation: Json
    cases: dict[int, Json]  # By the position of the reply among the messages.


class Start(Input):
    days_ago = serializers.IntegerField(min_value=1, max_value=3650, required=False)
    at = serializers.TimeField(required=False)
    hours_ago = serializers.IntegerField(min_value=1, max_value=8760, required=False)
    messages = serializers.ListField(child=serializers.DictField(), allow_empty=False)


class ScriptLine(Input):
    after_seconds = serializers.IntegerField(min_value=0, max_value=86400, required=False)
    latency_ms = serializers.IntegerField(min_value=0, max_value=3_600_000, required=False)
    tool_calls = serializers.ListField(child=serializers.DictField(), default=list)
    case = serializers.DictField(required=False)


def perform(written: Any, agent: Agent, now: datetime) -> Script:
    if not isinstance(written, dict):
        raise InvalidInput.of("messages", _("Write the conversation as fields, with its `messages` among them."))
    start = _start(_read(Start, written), now, ZoneInfo(agent.content.timezone))
    written = _with_days_named(written, start.date(), agent.content.language)
    lines = written["messages"]
    conversation = _without(written, "daysAgo", "at", "hoursAgo")
    conversation |= {"agentId": agent.id, "messages": list(_messages(lines, start, agent))}
    cases = {position: line["case"] for position, line in enumerate(lines) if "case" in line}
    return Script(start, conversation, cases)


def _start(when: Json, now: datetime, zone: ZoneInfo) -> datetime:
    given = when.keys() - {"messages"}
    if given == {"hours_ago"}:
        return (now - timedelta(hours=when["hours_ago"])).astimezone(zone)
    if given == {"days_ago", "at"}:
        return datetime.combine(now.astimezone(zone).date() - timedelta(days=when["days_ago"]), when["at"], zone)
    raise InvalidInput.of("daysAgo", _("Say when it began, with `daysAgo` and `at`, or with `hoursAgo` alone."))


def _with_days_named(written: Json, day: date, language: str) -> Any:
    def name(placeholder: re.Match[str]) -> str:
        return format_date(day + timedelta(days=int(placeholder[1])), "EEEE d", Locale.parse(language, sep="-"))

    return loads(DAY_PLACEHOLDER.sub(name, dumps(written)))


def _messages(lines: list[Json], start: datetime, agent: Agent) -> Iterator[Json]:
    time, flow = start.astimezone(UTC), agent.content.flow
    node_id = flow.start if flow else ""
    for position, line in enumerate(lines):
        role, read = _role(line, position), _read(ScriptLine, line)
        if position:
            usual = read["latency_ms"] / 1000 if "latency_ms" in read else USUAL_PAUSE_SECONDS
            time += timedelta(seconds=read.get("after_seconds", usual))
        message = _without(line, role, "afterSeconds", "case")
        message |= {"role": role, "text": line[role], "sentAt": time.isoformat()}
        if role == "agent":
            message["agentVersionId"] = agent.live_id
        if role == "agent" and flow:
            message["nodeId"] = node_id
            message["endNodeId"] = node_id = _node_after(read["tool_calls"], node_id, flow)
        yield message


def _role(line: Json, position: int) -> str:
    roles = [role for role in ROLES if role in line]
    if len(roles) != 1 or not isinstance(line[roles[0]], str):
        problem = _("Message %(number)d needs one text, under `contact`, `agent` or `team`. Put a number in quotes.")
        raise InvalidInput.of("messages", problem % {"number": position + 1})
    return roles[0]


def _node_after(calls: list[Json], node_id: str, flow: Flow) -> str:
    for call in calls:
        match call:
            case {"name": name, "arguments": {"node": str(destination)}} if name == GO_TO:
                if not flow.node(destination):
                    raise InvalidInput.of("toolCalls", _("The flow has no node «%(node)s».") % {"node": destination})
                node_id = destination
    return node_id


def _read(shape: type[Input], written: Json) -> Json:
    """Validate the fields that this module reads. The operations validate the others."""
    known = shape().get_fields()
    return validated(shape, {name: value for name, value in written.items() if name in known})


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}
