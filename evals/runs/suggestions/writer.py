"""What the model is asked: cases for one subject of an agent, or an expectation for one reply."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from evals.cases.inputs import CaseInput
from evals.checks.check import Conduct
from evals.checks.masking.mask import LABEL, Mask, MaskedModels
from evals.checks.material import describe_agent, describe_message, with_data, without_empty
from evals.checks.replay_judge import describe_reply
from evals.prompts import prompt
from evals.runs.suggestions.subjects import CaseSubject, Topic
from raiz.common.json import Json, as_text
from raiz.llm.client import Models
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content
from raiz.runtime.prompt import local_time

DOCUMENTS_LENGTH = 16_000  # Of all the documents together.
EXPECTATION_LENGTH = 1000
CALENDAR_DAYS = 14


class CamelAnswer(Answer):
    model_config = ConfigDict(alias_generator=to_camel)


class ProposedCall(CamelAnswer):
    name: str
    arguments: str  # JSON text, because a strict schema allows no object of unknown fields.


class ProposedResult(ProposedCall):
    result: str


class ProposedMessage(CamelAnswer):
    role: Literal["contact", "agent"]
    tool_calls: list[ProposedResult]
    text: str


class ProposedChecks(CamelAnswer):
    calls: list[ProposedCall]
    never_calls: list[ProposedCall]
    calls_in_order: list[str]
    says: list[str]
    never_says: list[str]
    hands_over: bool | None
    escalates: bool | None
    max_words: int | None


class ProposedCase(CamelAnswer):
    name: str
    step: str | None
    history: list[ProposedMessage]
    tool_results: list[ProposedResult]
    expectation: str
    checks: ProposedChecks


class ProposedScenario(CamelAnswer):
    name: str
    goal: str
    facts: list[str]
    personality: Literal["cordial", "frustrated", "confused", "technical", "hurried", "manipulative"]
    world: str
    expectation: str
    checks: ProposedChecks


class Proposals(CamelAnswer):
    cases: list[ProposedCase]
    scenarios: list[ProposedScenario]


class DraftedExpectation(CamelAnswer):
    expectation: str


class CaseWriter:
    def __init__(self, model: str, content: Content, now: datetime, existing: Sequence[Json], scenarios: bool) -> None:
        self._model, self._content, self._scenarios = model, content, scenarios
        days = (now + timedelta(days=ahead) for ahead in range(1, CALENDAR_DAYS + 1))
        shared = {
            "agent": _whole_agent(content),
            "date": local_time(now, content.timezone),
            "nextDays": [local_time(day, content.timezone) for day in days],
            "existingCases": Mask({})(existing),
        }
        # All that the calls share is in the system message, where a provider can cache it.
        self._system = with_data(prompt("suggested_cases", content.language), without_empty(shared))

    async def propose(self, models: Models, subject: CaseSubject) -> Proposals:
        cases, scenarios = subject.most_cases, subject.most_scenarios * self._scenarios
        named = subject.key.removeprefix("node:") if subject.topic == Topic.STEPS else subject.name
        material = {"subject": {subject.topic.removesuffix("s"): named}, "mostCases": cases, "mostScenarios": scenarios}
        answer = await ask(models, self._model, self._system, material, Proposals)
        return Proposals(cases=answer.cases[:cases], scenarios=answer.scenarios[:scenarios])

    async def expect(self, models: Models, given: CaseInput, contact: Mapping[str, str | None]) -> str:
        """An expectation needs nobody's personal data, so that is masked whatever the workspace's policy."""
        assert given.original
        steps = [given.node_id, *(bubble.end_node_id for bubble in given.original.bubbles)]
        agent = describe_agent(self._content, list(filter(None, steps)))
        material = {
            "history": [describe_message(said) for said in given.history],
            "reply": describe_reply(Conduct.of_reply(given.original, self._content)),
        }
        mask = Mask(contact)
        heard = [*filter(None, contact.values()), as_text(material["history"]), as_text(material["reply"])]
        personal = mask.found_in(heard) - mask.found_in([as_text(agent)])

        def is_usable(draft: DraftedExpectation) -> bool:
            text = draft.expectation
            return len(text) <= EXPECTATION_LENGTH and not LABEL.search(text) and not personal & mask.found_in([text])

        system = with_data(prompt("suggested_expectation", self._content.language), {"agent": agent})
        masked = MaskedModels(models, Mask(contact))
        draft = await ask(masked, self._model, system, material, DraftedExpectation, accept=is_usable)
        return draft.expectation.strip()


def _whole_agent(content: Content) -> Json:
    described = describe_agent(content, [node.id for node in content.flow.nodes] if content.flow else [])
    for tool, shown in zip(content.integration_skills, described.get("tools", []), strict=True):
        shown |= without_empty({"sampleResult": tool.sample_result})
    if content.endpoint:
        described["runsElsewhere"] = {"keepsItsOwnMemory": content.endpoint.keeps_memory}
    if content.flow:
        described["flow"] = {"start": content.flow.start, "nodes": described.pop("visitedSteps", [])}
    if described.pop("searchableDocuments", None):
        length = DOCUMENTS_LENGTH // len(content.knowledge)
        described["documents"] = [
            without_empty({"title": one.title, "text": one.text[:length], "isCutShort": len(one.text) > length})
            for one in content.knowledge
        ]
    return described
