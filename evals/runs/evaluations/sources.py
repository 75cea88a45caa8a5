"""What the source of a real conversation is known to record. Elsewhere, a missing call or flag proves nothing."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from raiz.conversations.models import CloseReason, Conversation, Message, Origin
from raiz.imports.models import Line, LineOutcome

TEXT_FORMATS = ("whatsapp", "csv", "xlsx")  # Of imports. They have no place for a flag, and rarely one for a call.
FLAGS = {"escalated": Q(escalated=True), "handedOff": Q(handed_off=True) | Q(close_reason=CloseReason.HANDOFF)}


class Sources:
    """Each import is a source, and so is all that was posted to the agent through the API."""

    def __init__(self, agent_id: str) -> None:
        self._lines = Line.objects.filter(outcome__in=[LineOutcome.ADDED, LineOutcome.GROWN])
        posted = Conversation.objects.filter(agent_id=agent_id, origin=Origin.LIVE, whatsapp=None, stretch=None)
        self._posted = posted.exclude(Exists(self._lines.filter(conversation=OuterRef("pk"))))
        self._gaps: dict[str | None, list[str]] = {}  # By import.

    def text_alone(self, conversation_ids: Collection[str | None]) -> set[str]:
        """Those from a chat's export, or from a table with no call in it. A table of n8n's memory does hold calls."""
        lines = self._lines.filter(conversation__in=conversation_ids, owner__format__in=TEXT_FORMATS)
        return {key for key, owner in lines.values_list("conversation", "owner") if self._gaps_of(owner)}

    def never_recorded(self, conversation_ids: Collection[str | None]) -> dict[str, list[str]]:
        """By conversation, for those that were imported or posted."""
        sources = dict.fromkeys(self._posted.filter(pk__in=conversation_ids).values_list("pk", flat=True))
        sources |= self._lines.filter(conversation__in=conversation_ids).values_list("conversation", "owner")
        return {key: self._gaps_of(source) for key, source in sources.items()}

    def _gaps_of(self, import_id: str | None) -> list[str]:
        if import_id not in self._gaps:
            imported = Conversation.objects.filter(pk__in=self._lines.filter(owner=import_id).values("conversation"))
            self._gaps[import_id] = _gaps_in(imported if import_id else self._posted)
        return self._gaps[import_id]


def _gaps_in(conversations: QuerySet[Conversation]) -> list[str]:
    """A source that records calls would show a hand-over or an escalation as one."""
    if Message.objects.filter(conversation__in=conversations).exclude(tool_calls=[]).exists():
        return []
    return ["toolCalls", *(name for name, is_set in FLAGS.items() if not conversations.filter(is_set).exists())]
