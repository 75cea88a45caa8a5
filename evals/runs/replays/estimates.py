"""What a replay would use, measured on its cases."""

from collections.abc import Sequence

from evals.cases.models import Case
from evals.checks.replay_judge import Attempt, Expected
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.forecast import Forecast
from evals.runs.costs.serializers import estimate_input
from evals.runs.costs.sizes import METER
from evals.runs.replays.coverage import Coverage
from evals.runs.replays.operations import chosen_cases
from evals.runs.replays.proposal import write_proposal
from evals.runs.replays.serializers import MAX_CASES, MissingInput, ReplayInput
from raiz.agents.models import Agent
from raiz.agents.operations import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.json import Json
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Reply, reply_with
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_provider

PROPOSAL_TOKENS = 200

ReplayEstimateInput, MissingEstimateInput = estimate_input(ReplayInput), estimate_input(MissingInput)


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


def _replay(agent: Agent, fields: Json, cases: Sequence[Case], count: int | None = None) -> Estimate:
    """`count` is how many there are, when `cases` are only some."""
    provider, content = configured_provider(agent.workspace_id), agent.content.replacing(fields.get("candidate", {}))
    forecast = Forecast(content, {"agent": provider.resolve(content.model), "judge": provider.judge})
    measured, count = with_replies(cases), count or len(cases)
    for case, original in measured:
        standard = Expected(case.expectation or "", case.preferred_response or "")
        if case.id == fields.get("feedback_case_id"):
            forecast.weight = 1
            forecast.add("judge", write_proposal(METER, "", content, original, standard, {}), PROPOSAL_TOKENS)
        forecast.weight = fields["repeats"] * count / len(measured)
        forecast.reply(original)
        forecast.ruling(original, standard, Attempt(original.text, original.tool_calls))
    return Estimate.of(forecast, agent, provider, "replay", count, "cases")


def with_replies(cases: Sequence[Case]) -> list[tuple[Case, Reply]]:
    said = transcripts([case.conversation_id for case in cases])
    return [(case, reply) for case in cases if (reply := reply_with(said[case.conversation_id], case.reply_message_id))]
