"""Scores one whole conversation on every criterion, in one call.

What a run's conversations share (prompt, criteria and agent) is the system message, which a provider can cache.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field, create_model

from evals.checks.check import Conduct
from evals.checks.material import with_data, without_empty
from evals.checks.scores import Finding
from evals.prompts import prompt
from raiz.common import json
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failure
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content
from raiz.runtime.prompt import local_time
from raiz.runtime.tools import GO_TO, offered_tools
from raiz.runtime.transcript import Said, ToolCall

EXERCISED = "theTest"  # With its capital, no criterion can have this key.


@dataclass(frozen=True)
class Criterion:
    key: str
    type: str  # numeric or boolean
    rubric: str
    is_built_in: bool = False  # Only Raíz's own rubrics are instructions. The team's go as data.


@dataclass(frozen=True)
class Purpose:
    """What a simulated conversation was written to test."""

    behavior: str
    goal: str


class Exercise(Answer):
    reason: str
    exercised: bool


class Grade(Answer):
    reason: str
    # No maximum: a schema that stays the same for the whole run can be cached by the provider.
    evidence: list[Annotated[int, Field(ge=1)]] = Field(max_length=10)


class NumericGrade(Grade):
    score: Annotated[int, Field(ge=0, le=100)] | None


class BooleanGrade(Grade):
    score: bool | None


@dataclass(frozen=True)
class ConversationJudge:
    """A Check with one finding for each criterion.

    With a `purpose`, one more finding follows those: EXERCISED, which is no part of any score.
    """

    models: Models
    model: str
    criteria: tuple[Criterion, ...]
    # By id. The conduct's own content wrote the messages whose version is not here.
    versions: Mapping[str, Content] = field(default_factory=dict)
    purpose: Purpose | None = None

    async def rule(self, conduct: Conduct) -> list[Finding]:
        content, transcript, date = conduct.content, conduct.messages, conduct.now
        criteria, purpose = self.criteria, self.purpose
        authors = [self.versions.get(said.agent_version_id or "", content) for said in transcript]
        distinct = {
            author.sha256: author for author, said in zip(authors, transcript, strict=True) if said.role == "agent"
        }
        labels = {sha256: f"version {number}" for number, sha256 in enumerate(distinct, 1)} if len(distinct) > 1 else {}

        def of_each_author(describe: Callable[[Content], Json]) -> Json:
            if labels:
                return without_empty({label: describe(distinct[sha256]) for sha256, label in labels.items()})
            return describe(next(iter(distinct.values()), content))

        system = _system(criteria, content.language, of_each_author(_agent), purpose)
        material = {
            "date": date and local_time(date, content.timezone),
            "customerGoal": purpose and purpose.goal,
            "steps": of_each_author(lambda author: _steps(author, transcript)),
            "parameters": of_each_author(lambda author: _parameters(author, transcript)),
            "transcript": list(
                _messages(
                    transcript,
                    [labels.get(author.sha256) for author in authors],
                    _new_days(transcript, date, content.timezone),
                )
            ),
        }

        def is_grounded(grades: Answer) -> bool:
            graded = (grade for _, grade in grades if isinstance(grade, Grade))
            return all(grade.reason.strip() and max(grade.evidence, default=0) <= len(transcript) for grade in graded)

        grades = await ask(
            self.models,
            self.model,
            system,
            without_empty(material),
            _shape(criteria, purpose is not None),
            accept=is_grounded,
            failure=Failure.JUDGE_ERROR,
        )
        answers = dict(grades)
        findings = [_finding(one, answers[f"criterion_{number}"], transcript) for number, one in enumerate(criteria)]
        if test := answers.get(EXERCISED):
            score = 100 * test.exercised
            findings.append(Finding(key=EXERCISED, status="judged", score=score, reason=test.reason, evidence=[]))
        return findings


def _system(criteria: tuple[Criterion, ...], language: str, agent: Json, purpose: Purpose | None) -> str:
    rubrics = [f"# {one.key} ({one.type})\n{one.rubric}" for one in criteria if one.is_built_in]
    own = {one.key: {"type": one.type, "description": one.rubric} for one in criteria if not one.is_built_in}
    test = [prompt("exercised", language)] if purpose else []
    instructions = "\n\n".join([prompt("conversation_judge", language), *rubrics, *test])
    data = {"criteria": own, "agent": agent, "behavior": purpose and purpose.behavior}
    return with_data(instructions, without_empty(data))


def _agent(content: Content) -> Json:
    tools = {tool.name: tool.description for tool in offered_tools(content, exits={})}
    if content.flow and content.flow.edges:
        tools[GO_TO] = "Move to another step as soon as its condition holds."
    skills = [skill.model_dump(exclude_defaults=True) for skill in content.skills]
    return without_empty({"instructions": content.instructions, "skills": skills, "tools": tools})


def _steps(content: Content, transcript: Sequence[Said]) -> Json:
    if not (flow := content.flow):
        return {}
    moves = (call["arguments"] for said in transcript for call in said.tool_calls if call["name"] == GO_TO)
    visited = {str(move.get("node")) for move in moves if isinstance(move, dict)}
    visited.update(node for said in transcript for node in (said.node_id, said.end_node_id) if node)
    return {
        node.id: without_empty(
            {
                "label": node.label,
                **({"instructions": node.instructions} if node.type == "step" else {"type": node.type}),
                "leadsTo": [[edge.to, edge.condition] for edge in flow.edges if edge.source == node.id],
            }
        )
        for node in flow.nodes
        if node.id in visited
    }


def _parameters(content: Content, transcript: Sequence[Said]) -> Json:
    """To see that a call is missing, the tool's description is enough. To check one that was made, it is not."""
    called = {call["name"] for said in transcript for call in said.tool_calls}
    return without_empty(
        {tool.name: _outline(tool.parameters) for tool in content.integration_skills if tool.name in called}
    )


def _outline(schema: Any) -> Any:
    """A JSON Schema as the shape of its value, with what each part means. What it cannot outline stays whole."""
    match schema:
        case {"properties": dict(properties), **rest} if rest.keys() <= {"type", "required", "additionalProperties"}:
            required = schema.get("required", [])
            return {name + ("" if name in required else "?"): _outline(part) for name, part in properties.items()}
        case {"type": "array", "items": items, **rest} if rest.keys() <= {"description"}:
            return [*rest.values(), _outline(items)]
        case {"type": kind, **rest} if rest.keys() <= {"description"}:
            return rest.get("description") or kind
    return schema


def _messages(transcript: Sequence[Said], labels: list[str | None], new_days: dict[int, str]) -> Iterator[Json]:
    """A message's text is a JSON string under its speaker's name, so no text can forge another message."""
    step = None
    for number, (said, label) in enumerate(zip(transcript, labels, strict=True), 1):
        context: Json = {"date": new_days.get(number)}
        if said.role == "agent":
            context |= {"version": label, "step": said.node_id != step and said.node_id, "endStep": said.end_node_id}
            step = said.end_node_id or said.node_id or step
        context["calls"] = [_call(call) for call in said.tool_calls]
        words = {said.role: None, "failedToReply": True} if said.failed else {said.role: said.text}
        yield {"n": number, **without_empty(context), **words}


def _call(call: ToolCall) -> list[Any]:
    if "result" not in call:
        return [call["name"], call["arguments"]]
    result = call["result"]
    if isinstance(result, str) and result.startswith(("{", "[")):
        with suppress(ValueError):  # JSON inside a string would have every quote escaped.
            result = json.loads(result)
    return [call["name"], call["arguments"], result]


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
def _shape(criteria: tuple[Criterion, ...], has_purpose: bool) -> type[Answer]:
    """An object with a property for each key, so that no grade can be matched to the wrong criterion."""
    fields: dict[str, Any] = {
        f"criterion_{number}": (BooleanGrade if one.type == "boolean" else NumericGrade, Field(alias=one.key))
        for number, one in enumerate(criteria)
    }
    test: dict[str, Any] = {EXERCISED: Exercise} if has_purpose else {}
    return create_model("Grades", __base__=Answer, **test, **fields)


def _finding(criterion: Criterion, grade: NumericGrade | BooleanGrade, transcript: Sequence[Said]) -> Finding:
    score = 100 * grade.score if isinstance(grade.score, bool) else grade.score
    return Finding(
        key=criterion.key,
        status="not_applicable" if score is None else "judged",
        score=score,
        reason=grade.reason,
        evidence=[transcript[number - 1].id for number in dict.fromkeys(grade.evidence)],
    )
