"""A run works on a copy of each case, so that editing the case never rewrites a past result."""

import hashlib
import json
from typing import Any, Self

from django.db import models

from evals.cases.models import Case
from evals.runs.engine.models import Item
from raiz.common.models import OrderedJSONField

WORDING = ("expectation", "preferred_response", "tool_results")
ERASED: dict[str, Any] = {"erased": True, "expectation": None, "preferred_response": None, "tool_results": []}


class CaseCopy(Item):
    case_id = models.CharField(max_length=30, db_index=True)
    reply_message_id = models.CharField(max_length=30)
    expectation = models.TextField(null=True)
    preferred_response = models.TextField(null=True)
    tool_results = OrderedJSONField(default=list)

    class Meta(Item.Meta):
        abstract = True

    @classmethod
    def of(cls, case: Case) -> Self:
        copied = {name: getattr(case, name) for name in ("conversation_id", "reply_message_id", *WORDING)}
        return cls(case_id=case.id, **copied)


def wording(case: Case | CaseCopy) -> str:
    """A digest of all that can change the case's verdict. Digests are stored, so an empty field is left out."""
    parts = {name: value for name in ("reply_message_id", *WORDING) if (value := getattr(case, name))}
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
