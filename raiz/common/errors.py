"""Errors that a caller can act on. The API, the pages, MCP and commands each render them in one place."""

from typing import Any, Self

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise


class DomainError(Exception):
    code: str  # Clients branch on this, so it outlives any rewording.
    status = 409

    def __init__(self, message: StrOrPromise, **details: Any) -> None:
        super().__init__(message)
        self.message = str(message)
        self.details = details

    @property
    def plain_message(self) -> str:
        """For a screen, where a field's name in the API means nothing."""
        return self.message


class Located(str):
    """A message behind its place in a field, such as `nodes[2].label: Too long.` Only programs are shown the place."""

    place: str
    plain: str

    @classmethod
    def at(cls, place: str, message: str) -> Self:
        located = cls(f"{place}: {message}")
        located.place, located.plain = place, message
        return located


def without_place(message: str) -> str:
    return message.plain if isinstance(message, Located) else message


class InvalidInput(DomainError):
    """`details` maps each bad top-level field to its messages."""

    code = "INVALID_INPUT"
    status = 400

    def __init__(self, problems: dict[str, list[str]]) -> None:
        listed = " ".join(f"{field}: {messages[0]}" for field, messages in list(problems.items())[:3])
        super().__init__(_("Correct this and try again. %(problems)s") % {"problems": listed})
        self.details = problems

    @property
    def plain_message(self) -> str:
        return " ".join(dict.fromkeys(without_place(messages[0]) for messages in list(self.details.values())[:3]))

    @classmethod
    def of(cls, field: str, message: StrOrPromise) -> "InvalidInput":
        return cls({field: [str(message)]})


class Unauthorized(DomainError):
    code = "UNAUTHORIZED"
    status = 401


class Forbidden(DomainError):
    code = "FORBIDDEN"
    status = 403


class NotFound(DomainError):
    code = "NOT_FOUND"
    status = 404


class InvalidState(DomainError):
    code = "INVALID_STATE"


class TooLarge(DomainError):
    code = "REQUEST_TOO_LARGE"
    status = 413


class RateLimited(DomainError):
    """`details["retryAfter"]` is the seconds to wait."""

    code = "RATE_LIMITED"
    status = 429


class VersionConflict(DomainError):
    code = "VERSION_CONFLICT"


def expect_version(current: int, expected: int | None) -> None:
    if expected is not None and expected != current:
        message = _("Someone else changed this first. Read it again, and repeat your change.")
        raise VersionConflict(message, currentVersion=current)
