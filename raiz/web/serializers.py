"""Serializers are declared in snake_case, and speak camelCase."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext, gettext_lazy
from pydantic.alias_generators import to_camel
from rest_framework import serializers

from raiz.common.errors import InvalidInput, Located
from raiz.common.json import Json

MAX_PROBLEMS_PER_FIELD = 20


class Output(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        fields = {}
        for name, field in super().get_fields().items():
            # A trailing underscore frees a name that Python or DRF has taken, such as `from` or `source`.
            name = name.removesuffix("_")
            if to_camel(name) != name and field.source is None:
                if isinstance(field, serializers.SerializerMethodField):
                    field.method_name = f"get_{name}"
                else:
                    field.source = name
            fields[to_camel(name)] = field
        return fields


class Input(Output):
    """Refuses unknown fields, so that a misspelt one is never silently ignored."""

    ignored: frozenset[str] = frozenset()  # Read-only fields, which a client may send back.

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys() - self.ignored):
            message = gettext("Unknown field. The known ones are: %(known)s.") % {"known": ", ".join(self.fields)}
            raise serializers.ValidationError({name: [message] for name in sorted(unknown)[:MAX_PROBLEMS_PER_FIELD]})
        return super().to_internal_value(data)


class Text(serializers.CharField):
    """A string exactly as it was sent: never trimmed, and never made from a number."""

    def __init__(self, max_length: int, **options: Any) -> None:
        super().__init__(**{"max_length": max_length, "trim_whitespace": False, **options})

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if not self.allow_blank and data.isspace():
            self.fail("blank")
        return super().to_internal_value(data)


class Name(Text):
    def __init__(self, max_length: int = 200, **options: Any) -> None:
        super().__init__(max_length, trim_whitespace=True, **options)


class Time(serializers.DateTimeField):
    default_error_messages = {"range": gettext_lazy("Give a time between the years 1970 and 2200.")}

    def __init__(self, **options: Any) -> None:
        super().__init__(default_timezone=UTC, **options)

    def to_internal_value(self, value: Any) -> datetime:
        time = super().to_internal_value(value)
        if not 1970 <= time.year <= 2200:
            self.fail("range")
        return time


class Many(serializers.ListSerializer[Any]):
    def __init__(self, shape: type[Input], max_length: int, **options: Any) -> None:
        super().__init__(child=shape(), max_length=max_length, **options)


class Version(serializers.IntegerField):
    def __init__(self) -> None:
        super().__init__(min_value=0, required=False, allow_null=True)


def validated(shape: type[Input], data: object) -> Json:
    """Return the data with snake_case keys, or raise InvalidInput."""
    serializer = shape(data=data)
    if serializer.is_valid():
        return dict(serializer.validated_data)
    raise invalid_input(serializer.errors)


def arguments(shape: type[Input], data: object) -> Json:
    """The data as an operation's keyword arguments. Confirming a cost is between the edge and its caller."""
    return {name: value for name, value in validated(shape, data).items() if name != "confirm_cost"}


def invalid_input(errors: Any) -> InvalidInput:
    by_field = errors if isinstance(errors, Mapping) else {"body": errors}
    return InvalidInput(
        {field: list(_messages(problems))[:MAX_PROBLEMS_PER_FIELD] for field, problems in by_field.items()}
    )


def _messages(problems: Any, path: str = "") -> Iterator[str]:
    """Flatten nested errors, each behind its place in the field: `[2].name: This field is required.`"""
    if isinstance(problems, str):
        yield Located.at(path.removeprefix("."), str(problems)) if path else str(problems)
        return
    for key, inner in problems.items() if isinstance(problems, Mapping) else enumerate(problems):
        if key == "body" or (isinstance(inner, str) and isinstance(key, int)):
            yield from _messages(inner, path)
        else:
            yield from _messages(inner, f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}")
