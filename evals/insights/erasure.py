from typing import Any

from django.db.models import QuerySet

from evals.insights.models import Grouping
from raiz.conversations.models import Conversation


def forget_themes(conversations: QuerySet[Conversation], **signal: Any) -> None:
    """Any theme may echo any conversation that the model read about, so all go, even those being written."""
    Grouping.objects.filter(evaluation__results__conversation__in=conversations).delete()
