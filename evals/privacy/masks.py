from collections.abc import Callable, Iterable
from typing import Any

from evals.checks.masking.mask import Mask, MaskedModels
from evals.privacy.models import Policy
from raiz.common.json import Json
from raiz.conversations.models import Conversation
from raiz.llm.client import Models


class Masks:
    """Applies a workspace's policy to what leaves for a judge or an export. With masking off it changes nothing."""

    def __init__(self, workspace_id: str) -> None:
        self._is_on = Policy.of(workspace_id).mask_personal_data
        self._contacts: dict[str | None, Json] = {}

    def load(self, conversation_ids: Iterable[str | None]) -> None:
        """The only method that reads the database: call it before masking these conversations."""
        if self._is_on:
            self._contacts.update(Conversation.objects.filter(pk__in=conversation_ids).values_list("id", "contact"))

    def masked(self, models: Models, conversation_id: str | None) -> Models:
        return MaskedModels(models, self._mask(conversation_id)) if self._is_on else models

    def of(self, conversation_id: str | None) -> Callable[[Any], Any]:
        """Masks any JSON value, with the same labels each time that it is called."""
        return self._mask(conversation_id) if self._is_on else lambda value: value

    def _mask(self, conversation_id: str | None) -> Mask:
        return Mask(self._contacts.get(conversation_id, {}))
