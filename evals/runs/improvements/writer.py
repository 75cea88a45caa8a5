"""Asks a model for a round's edits, and lets through only those that are small, fit the draft and leak nothing."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from evals.cases.inputs import CaseInput
from evals.checks.masking.mask import Mask, values_in
from evals.checks.material import describe_agent, describe_message, with_data, without_empty
from evals.prompts import prompt
from evals.runs.improvements.edits import Edit, Fit, edited, texts_of
from evals.runs.improvements.evidence import CaseOutcome
from evals.runs.improvements.leaks import Leaks
from evals.runs.improvements.models import DRAFT, ImprovementCase, Round
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import MAX_INSTRUCTIONS, Content
from raiz.runtime.transcript import Said

MOST_EDITS, LONGEST_PASSAGE, MOST_GROWTH = 8, 700, 1500  # The last two in characters.
MOST_READ, LAST_MESSAGES, LONGEST_TEXT = 12, 12, 1500
TRIES = 2


class WrittenEdit(Answer):
    why: str  # First, so that the cause is thought out before the text.
    place: str
    old: str
    new: str


class WrittenRound(Answer):
    edits: list[WrittenEdit]
    note: str


class Subject(NamedTuple):
    case: ImprovementCase
    given: CaseInput
    contact: Json


class WrittenEdits(NamedTuple):
    edits: list[Edit]
    note: str
    was_refused: bool


@dataclass(frozen=True)
class EditWriter:
    """It is never handed a held-back case. It needs no personal data, so it masks whatever the workspace's policy."""

    draft: Content
    subjects: Sequence[Subject]
    earlier: Sequence[Round] = ()

    async def write(self, models: Models, model: str) -> WrittenEdits:
        """A writer whose edit is refused is told why, once. After that, its other edits go on without it."""
        system = with_data(prompt("improvement", self.draft.language), {"agent": self._agent()})
        material, leaks = self._material(), Leaks(self.draft, self.subjects)
        for _try in range(TRIES):
            answer = await ask(models, model, system, material, WrittenRound)
            edits: list[Edit] = []
            refused = []
            for one in answer.edits:
                edit = Edit(one.place, one.old, one.new, "" if leaks.in_prose(one.why) else one.why[:LONGEST_PASSAGE])
                if problem := self._misfit(edit, edits) or leaks.in_rule(edit.new):
                    refused.append(one.model_dump() | {"problem": problem})
                else:
                    edits.append(edit)
            if not refused:
                break
            material |= {"yourLastAnswer": {"accepted": list(map(asdict, edits)), "refused": refused}}
        return WrittenEdits(edits, "" if leaks.in_prose(answer.note) else answer.note[:LONGEST_TEXT], bool(refused))

    def _misfit(self, edit: Edit, others: list[Edit]) -> str | None:
        texts, together = texts_of(self.draft), [*others, edit]
        if edit.place not in texts:
            return "`place` is not a key of `agent.texts`."
        if edit.fit(texts) == Fit.CONFLICT or edit.old not in texts[edit.place]:
            return "`old` must be in that text exactly once, letter for letter."
        if edit.fit(texts) == Fit.APPLIED or edit.old.split() == edit.new.split():
            return "The text already says this."
        if any(edit.overlaps(other, texts) for other in others):
            return "`old` overlaps another edit's. Make them one edit, or choose another passage."
        if len(together) > MOST_EDITS or max(len(edit.old), len(edit.new)) > LONGEST_PASSAGE:
            return f"Make at most {MOST_EDITS} edits, with at most {LONGEST_PASSAGE} characters in `old` and in `new`."
        if sum(len(one.new) - len(one.old) for one in together) > MOST_GROWTH:
            return f"Together the edits may add at most {MOST_GROWTH} characters."
        if not 0 < len(texts_of(edited(self.draft, together))[edit.place].strip()) <= MAX_INSTRUCTIONS:
            return "It would leave the text empty, or too long."
        return None

    def _agent(self) -> Json:
        flow = self.draft.flow
        described = describe_agent(self.draft, [node.id for node in flow.nodes] if flow else [])
        described["steps"] = described.pop("visitedSteps", [])
        for part in [described, *described.get("skills", []), *described["steps"]]:
            part.pop("instructions", None)
        return {"texts": texts_of(self.draft), **without_empty(described | {"firstStep": flow and flow.start})}

    def _material(self) -> Json:
        """The cases that went wrong in the last round come first, so that a long list is worked through."""
        numbers = [DRAFT, *(one.number for one in self.earlier)]

        def troubles(subject: Subject) -> list[bool]:
            return [_went_wrong(subject.case, number) for number in reversed(numbers)]

        ranked = sorted(self.subjects, key=troubles, reverse=True)
        read = [subject for subject in ranked if any(troubles(subject))][:MOST_READ]
        passing = [subject for subject in ranked[len(read) :] if subject.case.before.alone == CaseOutcome.PASSING]
        own = values_in(self.draft.fields())
        return without_empty(
            {
                "cases": [_masked(_in_full(subject, numbers), subject, own) for subject in read],
                "mustKeepPassing": [_masked(_in_brief(subject), subject, own) for subject in passing],
                "earlierRounds": [
                    {"round": one.number, "edits": one.written, "result": one.result} for one in self.earlier
                ],
            }
        )


def _went_wrong(case: ImprovementCase, number: int) -> bool:
    if not case.attempts_in(number):
        return False
    return bool(case.verdicts(number).failures) or case.is_harmed_in(number)


def _in_brief(subject: Subject) -> Json:
    case = subject.case
    return without_empty({"asks": subject.given.question, "expectation": case.expectation, "checks": case.checks})


def _in_full(subject: Subject, numbers: list[int]) -> Json:
    case, given, _contact = subject
    original = given.original.text if given.original and not case.carries_feedback else None
    expected = {"expectation": case.expectation, "preferredResponse": case.preferred_response, "asGoodAs": original}
    return without_empty(
        {
            "name": case.name,
            "step": given.node_id,
            "history": [describe_message(said) for said in given.history[-LAST_MESSAGES:]],
            "customersGoal": given.scenario and given.question,
            "expected": without_empty(expected | {"checks": case.checks}),
            "attempts": [
                {"round": number, "outcome": case.outcome_in(number), **_conduct(attempt)}
                for number in numbers
                if (attempt := case.telling_attempt(number))
            ],
        }
    )


def _conduct(attempt: Json) -> Json:
    if attempt["verdict"] == "passed":
        return {}
    if transcript := attempt.get("transcript"):
        did = {"conversation": [describe_message(Said(**said)) for said in transcript]}
    else:
        did = {"toolCalls": attempt.get("tool_calls", []), "reply": attempt.get("reply", "")}
    flags = {"handedOver": attempt.get("handed_off"), "escalated": attempt.get("escalated")}
    return without_empty(did | flags | {"reasons": attempt.get("reasons"), "error": attempt.get("error_code")})


def _masked(described: Json, subject: Subject, own: set[str]) -> Any:
    """The clinic's own numbers stay, and so does one that the expectation adds to the conversation."""
    mask, said = Mask(subject.contact), [describe_message(one) for one in subject.given.history]
    in_the_case = values_in([said, subject.contact, subject.given.scenario, subject.case.tool_results])
    mask.spare(own | (values_in([subject.case.expectation, subject.case.checks]) - in_the_case))
    return _clipped(mask(described))


def _clipped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _clipped(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_clipped(inner) for inner in value[: 2 * LAST_MESSAGES]]
    return f"{value[:LONGEST_TEXT]}…" if isinstance(value, str) and len(value) > LONGEST_TEXT else value
