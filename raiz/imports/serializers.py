from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext as _
from pydantic.alias_generators import to_camel
from rest_framework import serializers
from rest_framework.fields import empty

from raiz.common.json import UNSTORABLE
from raiz.conversations.limits import MAX_MESSAGES
from raiz.conversations.serializers import MAX_TEXT, ConversationInput, MessageInput
from raiz.imports.models import ImportStatus, LineOutcome
from raiz.imports.readers.words import COLUMNS, ROLES, role_word
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Many, Output, Text, Time

MAX_ANSWER = 1000
NAMED_ANSWERS = ("business", "written_by", "date_order", "transfer_tool")


class LocalTime(Time):
    """Stays without a zone if it was given none, so that it can take the agent's."""

    def enforce_timezone(self, value: datetime) -> datetime:
        return value


class AnswersInput(Input):
    """Each answer is named by its question's key. Those not listed here are `column.FIELD` and `role.WORD`."""

    business = Text(MAX_ANSWER, required=False)
    written_by = serializers.ChoiceField(["agent", "person"], required=False)
    date_order = serializers.ChoiceField(["dmy", "mdy"], required=False)
    transfer_tool = Text(
        MAX_ANSWER, required=False, allow_blank=True, help_text="Your own tools that hand over, separated by commas."
    )
    at = LocalTime(required=False, allow_null=True)
    preview = serializers.BooleanField(default=False)

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return super().to_internal_value(data)
        mapped = {key: data[key] for key in data if key.startswith(("column.", "role."))}
        fields = super().to_internal_value({key: data[key] for key in data if key not in mapped})
        answers = {to_camel(name): fields.pop(name) for name in NAMED_ANSWERS if name in fields}
        return {**fields, "answers": answers | dict(_mapping(key, value) for key, value in mapped.items())}


def _mapping(key: str, value: object) -> tuple[str, str]:
    kind, _dot, name = key.partition(".")
    if not isinstance(value, str) or len(key + value) > MAX_ANSWER or UNSTORABLE.search(key + value):
        problem = _("Give a short text.")
    elif kind == "column" and name not in COLUMNS:
        problem = _("The columns that can be chosen are: %(known)s.") % {"known": ", ".join(COLUMNS)}
    elif kind == "role" and value not in ROLES:
        problem = _("The roles that can be chosen are: %(known)s.") % {"known": ", ".join(ROLES)}
    else:
        return f"role.{role_word(name)}" if kind == "role" else key, value
    raise serializers.ValidationError({key: [problem]})


class ImportInput(AnswersInput):
    agent_id = Text(100)
    file = serializers.FileField(allow_empty_file=True)  # The readers say what is wrong with an empty one.


class ImportedMessageInput(MessageInput):
    """Nearly every message of a file is a role, a text and a time. Checking one field by field costs ten times more."""

    def run_validation(self, data: Any = empty) -> Any:
        match data:
            case {"role": "contact" | "agent" | "team" as role, "text": str(text), **rest} if _is_plain(text):
                if not rest:
                    return {"role": role, "text": text}
                if len(rest) == 1 and (time := _exact_time(rest.get("sentAt"))):
                    return {"role": role, "text": text, "sent_at": time}
        return super().run_validation(data)


class ImportedConversationInput(ConversationInput):
    messages = Many(ImportedMessageInput, MAX_MESSAGES, required=False)


def _is_plain(text: str) -> bool:
    return 0 < len(text) <= MAX_TEXT and not UNSTORABLE.search(text)


def _exact_time(written: Any) -> datetime | None:
    try:
        time = datetime.fromisoformat(written)
    except (TypeError, ValueError):
        return None
    return time.astimezone(UTC) if time.tzinfo and 1970 < time.year < 2200 else None


class ImportQuery(PageQuery):
    agent_id = Text(100, required=False)


class LineQuery(PageQuery):
    outcome = serializers.ChoiceField(LineOutcome.values, required=False)


class QuestionOutput(Output):
    key = serializers.CharField()
    prompt = serializers.CharField()
    choices = serializers.DictField(child=serializers.CharField())
    answer = serializers.CharField(allow_null=True)


class ImportOutput(Output):
    id = serializers.CharField()
    agent_id = serializers.CharField()
    file_name = serializers.CharField()
    format = serializers.CharField()
    status = serializers.ChoiceField(ImportStatus.values)
    error_message = serializers.CharField(allow_null=True)
    questions = QuestionOutput(many=True)
    added = serializers.IntegerField()
    grown = serializers.IntegerField()
    known = serializers.IntegerField()
    ignored = serializers.IntegerField()
    bad = serializers.IntegerField()
    messages = serializers.IntegerField()
    done = serializers.IntegerField()
    total = serializers.IntegerField(allow_null=True)
    not_undone = serializers.IntegerField()
    created_by = serializers.CharField()
    created_at = serializers.DateTimeField()


class LineOutput(Output):
    line = serializers.IntegerField()
    part = serializers.CharField()
    outcome = serializers.ChoiceField(LineOutcome.values)
    reason = serializers.CharField(allow_null=True)
    conversation_id = serializers.CharField(allow_null=True)
    messages = serializers.IntegerField()
