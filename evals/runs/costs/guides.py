"""The conversations that an estimate is measured on."""

from django.db.models import QuerySet

from evals.simulation.customer import MAX_TURNS
from raiz.agents.models import Agent
from raiz.conversations.models import CloseReason, Conversation, Origin, Status
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Said, ToolCall, replies

SAMPLE = 30
LOOK_UP = ToolCall(name="look_up", arguments={"for": "x" * 40}, result="x" * 400)


def newest(conversations: QuerySet[Conversation]) -> list[list[Said]]:
    return list(transcripts(list(conversations.order_by("-id").values_list("id", flat=True)[:SAMPLE])).values())


def like_simulated(agent: Agent, *, has_tools: bool) -> tuple[str, list[list[Said]]]:
    """The basis and its conversations: earlier simulated ones, else real ones, else one of four turns."""
    closed = agent.conversations.filter(status=Status.CLOSED, has_reply=True).exclude(close_reason=CloseReason.ERROR)
    for basis, origin in (("simulations", Origin.SIMULATED), ("conversations", Origin.LIVE)):
        if found := newest(closed.filter(origin=origin)):
            return basis, [_first_turns(transcript) for transcript in found]
    calls = [[], [LOOK_UP], [LOOK_UP], []] if has_tools else [[]] * 4
    return "assumption", [
        [said for made in calls for said in (Said("contact", "x" * 80), Said("agent", "x" * 200, made))]
    ]


def _first_turns(transcript: list[Said]) -> list[Said]:
    beyond = replies(transcript)[MAX_TURNS:]
    return transcript[: beyond[0].start] if beyond else transcript
