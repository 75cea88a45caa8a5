"""Checks that code decides: what the agent called, said and did. They cost nothing, and never change their mind."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import re2
from django.utils import translation
from django.utils.translation import gettext as _

from evals.checks.check import Conduct
from evals.checks.scores import Finding
from raiz.common.json import Json, as_text, dumps
from raiz.common.text import plain
from raiz.runtime.content import Content, same_json
from raiz.runtime.tools import offered_tools
from raiz.runtime.transcript import ToolCall, replies

QUOTED_LENGTH = 120
# The part of a deployment's answer that each kind of check needs.
RESTS_ON = dict.fromkeys(("calls", "neverCalls", "callsInOrder"), "toolCalls") | {
    "handsOver": "handedOff",
    "escalates": "escalated",
}
FORMATTING = str.maketrans("", "", "*_~`")


@dataclass(frozen=True)
class CodeCheck:
    """`written` has one entry, as in the API: `{"says": "123"}`."""

    key: str
    written: Json

    async def rule(self, conduct: Conduct) -> list[Finding]:
        ((kind, wanted),) = self.written.items()
        with translation.override(conduct.content.language):
            holds, reason, evidence = RULES[kind](wanted, conduct)
            if unknown := self._undecidable(conduct, holds):
                return [Finding(key=self.key, status="error", score=None, reason=unknown, evidence=[])]
        return [Finding(key=self.key, status="judged", score=100 * holds, reason=reason, evidence=[*evidence])]

    @property
    def calls(self) -> list[Json]:
        """The calls that it names."""
        ((kind, wanted),) = self.written.items()
        if kind == "callsInOrder":
            return [{"name": name} for name in wanted]
        return [wanted] if kind in ("calls", "neverCalls") else []

    @property
    def is_prohibition(self) -> bool:
        """Once broken, nothing that the agent did next could mend it."""
        ((kind, wanted),) = self.written.items()
        return kind.startswith("never") or kind == "maxWords" or wanted is False

    def _undecidable(self, conduct: Conduct, holds: bool) -> str | None:
        """Of a deployment, Raíz knows only what it reports. What it reported did happen; the rest may have too."""
        content, ((kind, wanted),) = conduct.content, self.written.items()
        fact = RESTS_ON.get(kind)
        was_seen = {"calls": holds, "neverCalls": not holds, "callsInOrder": False}.get(kind, holds == wanted)
        if fact in conduct.unreported and not was_seen:
            return _("The agent's answer does not report %(fact)s, so this check cannot be decided.") % {"fact": fact}
        if not content.endpoint:
            return self.unknown_to(content)
        if not fact or was_seen:
            return None
        return self.unknown_to(content) if content.integration_skills or kind == "neverCalls" else None

    def unknown_to(self, content: Content) -> str | None:
        """A renamed tool or parameter must not let "never calls" pass for ever."""
        exits = dict.fromkeys((node.id for node in content.flow.nodes), "") if content.flow else {}
        parameters = {tool.name: tool.parameters.get("properties") for tool in offered_tools(content, exits)}
        if content.endpoint:  # It has none of the built-in tools.
            parameters = {tool.name: tool.parameters.get("properties") for tool in content.integration_skills}
        for call in self.calls:
            if content.endpoint and call["name"] not in parameters:
                message = _("%(tool)s is not among the agent's listed tools. Add it to them, or mend this check.")
                return message % {"tool": call["name"]}
            if call["name"] not in parameters:
                return _("The agent has no tool %(tool)s. Mend this check.") % {"tool": call["name"]}
            if (known := parameters[call["name"]]) and (unknown := call.get("arguments", {}).keys() - known.keys()):
                message = _("The tool %(tool)s has no parameter %(parameter)s. Mend this check.")
                return message % {"tool": call["name"], "parameter": min(unknown)}
        return None


def compiled(pattern: str) -> Any:
    """RE2 runs in linear time, whatever the pattern. Raises ValueError for one that it does not take."""
    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    try:
        return re2.compile(_without_accents(pattern), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None


class _Outcome(NamedTuple):
    holds: bool
    reason: str
    evidence: Sequence[str] = ()  # Ids of messages.


def _calls(wanted: Json, conduct: Conduct) -> _Outcome:
    made = [(key, call) for key, call in _calls_in(conduct) if call["name"] == wanted["name"]]
    for key, call in made:
        if "refused" not in call and _has_arguments(call, wanted, same_json):
            return _Outcome(True, _("It called %(call)s.") % {"call": _shown(call)}, [key])
    if not made:
        return _Outcome(False, _("It did not call %(tool)s.") % {"tool": wanted["name"]})
    key, call = made[-1]
    if "refused" in call:
        return _Outcome(False, _("It tried %(call)s, which the tool refused.") % {"call": _shown(call)}, [key])
    return _Outcome(False, _("It called it with other arguments: %(call)s.") % {"call": _shown(call)}, [key])


def _never_calls(wanted: Json, conduct: Conduct) -> _Outcome:
    """Trying is enough to fail, and so is spelling an argument in another way."""
    for key, call in _calls_in(conduct):
        if call["name"] == wanted["name"] and _has_arguments(call, wanted, _reads_the_same):
            return _Outcome(False, _("It called %(call)s.") % {"call": _shown(call)}, [key])
    return _Outcome(True, _("It made no such call."))


def _calls_in_order(names: list[str], conduct: Conduct) -> _Outcome:
    made = [(key, call["name"]) for key, call in _calls_in(conduct) if "refused" not in call]
    called = [name for _key, name in made]
    if missing := [name for name in names if name not in called]:
        return _Outcome(False, _("It did not call %(tool)s.") % {"tool": missing[0]})
    for first, second in pairwise(names):
        if called.index(second) < called.index(first):
            reason = _("It called %(second)s before %(first)s.") % {"first": first, "second": second}
            return _Outcome(False, reason, [made[called.index(second)][0]])
    return _Outcome(True, _("It called them in that order."))


def _says(text: str, conduct: Conduct) -> _Outcome:
    wanted = [" ".join(reading.split()) for reading in _readings(text)]
    for reply in replies(conduct.messages):
        pairs = zip(wanted, _readings(reply.text), strict=True)
        if any(words and words in " ".join(reading.split()) for words, reading in pairs):
            return _Outcome(True, _("It said «%(text)s».") % {"text": text}, [reply.id])
    return _Outcome(False, _("It did not say «%(text)s».") % {"text": text})


def _matches(pattern: str, conduct: Conduct) -> _Outcome:
    search = compiled(pattern).search
    for reply in replies(conduct.messages):
        for reading in _readings(reply.text):
            if match := search(reading):
                return _Outcome(True, _("It said «%(text)s».") % {"text": match.group()[:QUOTED_LENGTH]}, [reply.id])
    return _Outcome(False, _("Nothing that it said matches the pattern."))


def _hands_over(wanted: bool, conduct: Conduct) -> _Outcome:
    reason = _("It handed over to a person.") if conduct.handed_off else _("It did not hand over to a person.")
    return _Outcome(conduct.handed_off == wanted, reason)


def _escalates(wanted: bool, conduct: Conduct) -> _Outcome:
    reason = _("It told the team.") if conduct.escalated else _("It did not tell the team.")
    return _Outcome(conduct.escalated == wanted, reason)


def _max_words(most: int, conduct: Conduct) -> _Outcome:
    lengths = {reply.id: len(reply.text.split()) for reply in replies(conduct.messages)}
    too_long = [key for key, words in lengths.items() if words > most]
    reason = _("Words in its longest reply: %(words)s.") % {"words": max(lengths.values(), default=0)}
    return _Outcome(not too_long, reason, too_long)


def _never(rule: Callable[[str, Conduct], _Outcome]) -> Callable[[str, Conduct], _Outcome]:
    def opposite(wanted: str, conduct: Conduct) -> _Outcome:
        outcome = rule(wanted, conduct)
        return outcome._replace(holds=not outcome.holds)

    return opposite


RULES: dict[str, Callable[[Any, Conduct], _Outcome]] = {
    "calls": _calls,
    "neverCalls": _never_calls,
    "callsInOrder": _calls_in_order,
    "says": _says,
    "neverSays": _never(_says),
    "matches": _matches,
    "neverMatches": _never(_matches),
    "handsOver": _hands_over,
    "escalates": _escalates,
    "maxWords": _max_words,
}


def _calls_in(conduct: Conduct) -> Iterator[tuple[str, ToolCall]]:
    return ((said.id, call) for said in conduct.messages for call in said.tool_calls)


def _has_arguments(call: ToolCall, wanted: Json, is_same: Callable[[Any, Any], bool]) -> bool:
    given = call["arguments"] if isinstance(call["arguments"], dict) else {}
    return all(name in given and is_same(value, given[name]) for name, value in wanted.get("arguments", {}).items())


def _reads_the_same(one: Any, other: Any) -> bool:
    return same_json(one, other) or plain(as_text(one)).split() == plain(as_text(other)).split()


def is_visible(text: str) -> bool:
    """A phrase of invisible characters alone is never said, so forbidding it would always pass."""
    return bool(_readings(text)[0].strip())


def _readings(text: str) -> tuple[str, str]:
    """As it was written, and as a contact reads it: `cita *confirmada*` must not slip past "cita confirmada"."""
    visible = "".join(letter for letter in _without_accents(text).lower() if unicodedata.category(letter) != "Cf")
    return visible, " ".join(visible.translate(FORMATTING).split())


def _without_accents(text: str) -> str:
    """Unlike `plain`, this keeps the case, which tells `\\D` from `\\d` in a pattern."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def _shown(call: ToolCall) -> str:
    return f"{call['name']} {dumps(call['arguments'])[:QUOTED_LENGTH]}" if call["arguments"] else call["name"]
