"""Turns what the model proposed into cases. Each is validated as a typed one is, and then against the agent."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from evals.cases.models import Case
from evals.cases.operations import unsaved_case
from evals.cases.serializers import MAX_CHECKS, CaseFields, CheckFields
from evals.checks.code import RESTS_ON, CodeCheck
from evals.runs.suggestions.writer import (
    Proposals,
    ProposedCall,
    ProposedCase,
    ProposedChecks,
    ProposedResult,
    ProposedScenario,
)
from raiz.agents.models import Agent
from raiz.common import json
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.common.text import plain
from raiz.llm.errors import Failed
from raiz.runtime.content import Content
from raiz.runtime.tools import complaint_about, offered_tools
from raiz.web.serializers import validated


@dataclass
class Vetted:
    cases: list[Case] = field(default_factory=list)
    dropped_cases: int = 0
    dropped_checks: int = 0


class Vetter:
    """It touches no database."""

    def __init__(self, agent: Agent, content: Content, now: datetime) -> None:
        self._agent, self._content, self._now = agent, content, now
        exits = dict.fromkeys((node.id for node in content.flow.nodes), "") if content.flow else {}
        self._tools = {tool.name: tool for tool in offered_tools(content, exits)}
        self._own_words = _words(content.fields())

    def vet(self, proposals: Proposals, tag: str) -> Vetted:
        vetted, endpoint = Vetted(), self._content.endpoint
        both: list[ProposedCase | ProposedScenario] = [*proposals.cases, *proposals.scenarios]
        for proposed in both:
            if isinstance(proposed, ProposedCase):
                if endpoint and endpoint.keeps_memory and any(said.role != "contact" for said in proposed.history):
                    vetted.dropped_cases += 1  # Such an agent cannot be handed replies that it did not write.
                    continue
                given = self._chat(proposed)
            else:
                given = {"scenario": proposed.model_dump(include={"goal", "facts", "personality", "world"})}
            stated = list(_checks_in(proposed.checks))
            checks = [check for check in stated if self._is_sound(check, stated, given)][:MAX_CHECKS]
            about = {"name": proposed.name[:200], "tags": [tag], "now": self._now, "expectation": proposed.expectation}
            try:
                case = unsaved_case(self._agent, **validated(CaseFields, about | given | {"checks": checks}))
            except InvalidInput:
                vetted.dropped_cases += 1
                continue
            case.model_written = True
            vetted.cases.append(case)
            vetted.dropped_checks += len(stated) - len(checks)
        return vetted

    def _chat(self, proposed: ProposedCase) -> Json:
        flow = self._content.flow
        return {
            "nodeId": proposed.step if flow and flow.step(proposed.step) else None,
            "history": [
                {"role": said.role, "text": said.text, "toolCalls": self._results(said.tool_calls)}
                for said in proposed.history
            ],
            "toolResults": self._results(proposed.tool_results),
        }

    def _results(self, proposed: Sequence[ProposedResult]) -> list[Json]:
        calls = (_call(one) | {"result": _parsed(one.result)} for one in proposed)
        return [call for call in calls if self._can_be_made(call)]

    def _is_sound(self, check: Json, stated: Sequence[Json], given: Json) -> bool:
        """False for a check that no agent could pass, or none could fail."""
        try:
            validated(CheckFields, check)
        except InvalidInput:
            return False
        code, endpoint = CodeCheck("", check), self._content.endpoint
        if endpoint and any(RESTS_ON.get(kind) in endpoint.never_reports for kind in check):
            return False
        if code.unknown_to(self._content) or not all(map(self._can_be_made, code.calls)):
            return False
        if any(_forbids(check, other) or _forbids(other, check) for other in stated):
            return False  # Nothing tells which of the two was meant.
        if "says" in check:  # The agent can be held only to words that it was given.
            wanted = _words(check["says"])
            return bool(wanted) and (wanted in self._own_words or wanted in _words(given))
        return True

    def _can_be_made(self, call: Json) -> bool:
        """The tool exists and takes these arguments, which need not be all that it requires."""
        if (tool := self._tools.get(call["name"])) is None:
            return False
        partial = {name: value for name, value in tool.parameters.items() if name != "required"}
        with suppress(Failed):
            return complaint_about(call.get("arguments", {}), replace(tool, parameters=partial)) is None
        return False


@dataclass(frozen=True)
class Likeness:
    """What makes two written cases the same test, whatever their case, accents or punctuation."""

    name: str
    asked: str
    setting: str  # The same words against a full agenda and a free one are two tests.

    @classmethod
    def of(cls, case: Case) -> "Likeness":
        if case.scenario:
            return cls(_words(case.name), _words(case.scenario["goal"]), _words(case.scenario.get("world")))
        asked = [said["text"] for said in case.history or [] if said["role"] == "contact"]
        return cls(_words(case.name), _words(asked), _words([one["result"] for one in case.tool_results]))

    def repeats(self, other: "Likeness") -> bool:
        is_set_apart = self.setting and other.setting and self.setting != other.setting
        return bool(self.name and self.name == other.name) or (self.asked == other.asked and not is_set_apart)


def _checks_in(proposed: ProposedChecks) -> Iterator[Json]:
    yield from ({"calls": _call(call)} for call in proposed.calls)
    yield from ({"neverCalls": _call(call)} for call in proposed.never_calls)
    yield from ({"says": text} for text in proposed.says)
    yield from ({"neverSays": text} for text in proposed.never_says)
    if proposed.calls_in_order:
        yield {"callsInOrder": proposed.calls_in_order}
    single = {"handsOver": proposed.hands_over, "escalates": proposed.escalates, "maxWords": proposed.max_words}
    yield from ({kind: value} for kind, value in single.items() if value is not None)


def _call(proposed: ProposedCall) -> Json:
    return {"name": proposed.name, "arguments": _parsed(proposed.arguments.strip() or "{}")}


def _forbids(check: Json, other: Json) -> bool:
    """Whether `check` rules out what `other` requires."""
    if "neverSays" in check and "says" in other:
        return plain(check["neverSays"]) in plain(other["says"])
    if (banned := check.get("neverCalls")) and "neverCalls" not in other:
        required = (call.get("arguments", {}) for call in CodeCheck("", other).calls if call["name"] == banned["name"])
        return any(banned["arguments"] in ({}, arguments) for arguments in required)
    return False


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _words(value: Any) -> str:
    """Those of any JSON value, without its fields' names."""
    if isinstance(value, dict | list):
        return " ".join(filter(None, map(_words, value.values() if isinstance(value, dict) else value)))
    return "" if value is None else " ".join(re.findall(r"\w+", plain(json.as_text(value))))
