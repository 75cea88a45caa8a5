"""Scores one whole conversation on every criterion, in one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field, create_model

from evals.checks.material import describe_agent, describe_message, without_empty
from evals.checks.scores import Finding
from evals.prompts import prompt
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failure
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content
from raiz.runtime.prompt import local_time
from raiz.runtime.tools import GO_TO
from raiz.runtime.transcript import Said


@dataclass(frozen=True)
class Criterion:
    key: str
    type: str  # numeric or boolean
    rubric: str


class Grade(Answer):
    reason: str
    # No maximum: a schema that stays the same for the whole run can be cached by the provider.
    evidence: list[Annotated[int, Field(ge=1)]] = Field(max_length=10)


class NumericGrade(Grade):
    score: Annotated[int, Field(ge=0, le=100)] | None


class BooleanGrade(Grade):
    score: bool | None


async def judge_conversation(
    models: Models,
    judge: str,
    criteria: tuple[Criterion, ...],
    transcript: Sequence[Said],
    *,
    content: Content,
    versions: Mapping[str, Content],
    date: datetime | None,
) -> list[Finding]:
    """`content` wrote the messages whose version is not in `versions`. Raises Failed when it is not judged."""
    authors = [versions.get(said.agent_version_id or "", content) for said in transcript]
    distinct = {author.sha256: author for author, said in zip(authors, transcript, strict=True) if said.role == "agent"}
    labels = {sha256: f"version {number}" for number, sha256 in enumerate(distinct, 1)}
    told = {labels[sha256]: describe_agent(author, visited_nodes(transcript)) for sha256, author in distinct.items()}

    new_days = _new_days(transcript, date, content.timezone)

    def describe(number: int, said: Said, author: Content) -> Json:
        by_agent = said.role == "agent"
        context = {"version": by_agent and len(told) > 1 and labels[author.sha256], "step": by_agent and said.node_id}
        return {"n": number, **without_empty(context | {"date": new_days.get(number)}), **describe_message(said)}

    material = {
        "criteria": {one.key: {"type": one.type, "description": one.rubric} for one in criteria},
        "agent": told if len(told) > 1 else next(iter(told.values()), None),
        "date": date and local_time(date, content.timezone),
        "transcript": [describe(n, *pair) for n, pair in enumerate(zip(transcript, authors, strict=True), 1)],
    }

    def is_grounded(grades: Answer) -> bool:
        return all(grade.reason.strip() and max(grade.evidence, default=0) <= len(transcript) for _, grade in grades)

    system, shape = prompt("conversation_judge", content.language), _shape(criteria)
    grades = await ask(
        models, judge, system, without_empty(material), shape, accept=is_grounded, failure=Failure.JUDGE_ERROR
    )
    return [_finding(one, grade, transcript) for one, (_, grade) in zip(criteria, grades, strict=True)]


def visited_nodes(transcript: Sequence[Said]) -> set[str]:
    moves = (call["arguments"] for said in transcript for call in said.tool_calls if call["name"] == GO_TO)
    passed_through = {str(move.get("node")) for move in moves if isinstance(move, dict)}
    return passed_through | {node for said in transcript for node in (said.node_id, said.end_node_id) if node}


def _new_days(transcript: Sequence[Said], date: datetime | None, zone: str) -> dict[int, str]:
    """By number, the time of each message that begins another day. A simulation has one date, whatever the clock."""
    timed = [(number, said.sent_at) for number, said in enumerate(transcript, 1) if said.sent_at]
    if not timed or timed[0][1] != date:
        return {}
    return {
        number: local_time(at, zone)
        for (_, before), (number, at) in pairwise(timed)
        if at.astimezone(ZoneInfo(zone)).date() != before.astimezone(ZoneInfo(zone)).date()
    }


@lru_cache(maxsize=16)
def _shape(criteria: tuple[Criterion, ...]) -> type[Answer]:
    """An object with a property for each key, so that no grade can be matched to the wrong criterion."""
    fields: dict[str, Any] = {
        f"criterion_{number}": (BooleanGrade if one.type == "boolean" else NumericGrade, Field(alias=one.key))
        for number, one in enumerate(criteria)
    }
    return create_model("Grades", __base__=Answer, **fields)


def _finding(criterion: Criterion, grade: NumericGrade | BooleanGrade, transcript: Sequence[Said]) -> Finding:
    score = 100 * grade.score if isinstance(grade.score, bool) else grade.score
    return Finding(
        key=criterion.key,
        status="not_applicable" if score is None else "judged",
        score=score,
        reason=grade.reason,
        evidence=[transcript[number - 1].id for number in dict.fromkeys(grade.evidence)],
    )
