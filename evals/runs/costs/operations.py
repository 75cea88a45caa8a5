"""What a run would use. Nothing here calls a model, or writes."""

from collections.abc import Sequence

from evals.cases.models import Case
from evals.checks.replay_judge import Attempt, Expected
from evals.runs.costs import guides
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.forecast import Forecast
from evals.runs.costs.serializers import (
    EvaluationEstimateInput,
    JudgeCheckEstimateInput,
    MissingEstimateInput,
    ReplayEstimateInput,
)
from evals.runs.evaluations.catalog import as_criterion, as_personality
from evals.runs.evaluations.live import traffic
from evals.runs.judge_checks.checks import cases_to_check
from evals.runs.judge_checks.questions import questions
from evals.runs.replays.coverage import Coverage
from evals.runs.replays.operations import chosen_cases
from evals.runs.replays.serializers import MAX_CASES
from raiz.agents.models import Agent
from raiz.agents.operations import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.json import Json
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Reply, reply_with
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_provider


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_evaluation(actor: Actor, data: object) -> Estimate:
    """The calls, tokens and money that this evaluation would take."""
    fields = validated(EvaluationEstimateInput, data)
    agent = find_agent(actor, fields["agent_id"])
    return _simulated(agent, fields) if fields["origin"] == "simulated" else _live(agent, fields)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_replay(actor: Actor, data: object) -> Estimate:
    """The calls, tokens and money that this replay or proposal would take."""
    fields = validated(ReplayEstimateInput, data)
    agent = find_agent(actor, fields["agent_id"])
    return _replay(agent, fields, chosen_cases(agent.cases.all(), fields))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_missing(actor: Actor, data: object) -> Estimate:
    """The calls, tokens and money of replaying every kept case that this candidate has not passed."""
    fields = validated(MissingEstimateInput, data)
    agent = find_agent(actor, fields["agent_id"])
    case_ids = Coverage(agent, agent.content.replacing(fields.get("candidate", {}))).case_ids_to_run
    return _replay(agent, fields, list(agent.cases.filter(pk__in=case_ids[:MAX_CASES])), len(case_ids))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_judge_check(actor: Actor, data: object) -> Estimate:
    """The calls, tokens and money that this check of the judge would take."""
    fields = validated(JudgeCheckEstimateInput, data)
    agent = find_agent(actor, fields["agent_id"])
    cases, provider = cases_to_check(agent.cases.all(), fields.get("case_ids")), configured_provider(agent.workspace_id)
    forecast, measured = Forecast(agent.content, {"judge": provider.judge}), _with_replies(cases[:MAX_CASES])
    for case, original in measured:
        forecast.weight = len(cases) / len(measured)
        for question in questions(case, original, agent.content).values():
            forecast.ruling(original, question.standard, question.attempt)
    return Estimate.of(forecast, agent, provider, "judge_check", len(cases), "cases")


def _simulated(agent: Agent, fields: Json) -> Estimate:
    provider, content, count = configured_provider(agent.workspace_id), agent.draft.content, fields["count"]
    models = {"agent": provider.resolve(content.model), "customer": provider.customer, "judge": provider.judge}
    forecast, criteria = Forecast(content, models), tuple(map(as_criterion, fields["criteria"]))
    forecast.scenarios(count, fields["behavior"], fields.get("test_data", ""))
    basis, alike = guides.like_simulated(
        agent, has_tools=bool(content.integration_skills or content.knowledge or content.flow)
    )
    forecast.weight = count / len(alike)
    for transcript in alike:
        forecast.conversation(transcript, as_personality(fields["personalities"][0]))
        forecast.grades(criteria, transcript)
    return Estimate.of(forecast, agent, provider, "simulated", count, basis)


def _live(agent: Agent, fields: Json) -> Estimate:
    provider, in_window = configured_provider(agent.workspace_id), traffic(agent, fields["window"])
    forecast, criteria = (
        Forecast(agent.content, {"judge": provider.judge}),
        tuple(map(as_criterion, fields["criteria"])),
    )
    count, measured = in_window[: fields["count"]].count(), guides.newest(in_window)
    for transcript in measured:
        forecast.weight = count / len(measured)
        forecast.grades(criteria, transcript)
    return Estimate.of(forecast, agent, provider, "live", count, "conversations")


def _replay(agent: Agent, fields: Json, cases: Sequence[Case], count: int | None = None) -> Estimate:
    """`count` is how many there are, when `cases` are only some."""
    provider, content = configured_provider(agent.workspace_id), agent.content.replacing(fields.get("candidate", {}))
    forecast = Forecast(content, {"agent": provider.resolve(content.model), "judge": provider.judge})
    measured, count = _with_replies(cases), count or len(cases)
    for case, original in measured:
        standard = Expected(case.expectation or "", case.preferred_response or "")
        if case.id == fields.get("feedback_case_id"):
            forecast.weight = 1
            forecast.proposal(original, standard)
        forecast.weight = fields["repeats"] * count / len(measured)
        forecast.reply(original)
        forecast.ruling(original, standard, Attempt(original.text, original.tool_calls))
    return Estimate.of(forecast, agent, provider, "replay", count, "cases")


def _with_replies(cases: Sequence[Case]) -> list[tuple[Case, Reply]]:
    said = transcripts([case.conversation_id for case in cases])
    return [(case, reply) for case in cases if (reply := reply_with(said[case.conversation_id], case.reply_message_id))]
