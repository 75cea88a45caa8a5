"""Errors that a caller can act on. The API, the pages, MCP and commands each render them in one place."""

from typing import Any

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise


class DomainError(Exception):
    code: str  # Clients branch on this, so it outlives any rewording.
    status = 409

    def __init__(self, message: StrOrPromise, **details: Any) -> None:
        super().__init__(message)
        self.message = str(message)
        self.details = details


class InvalidInput(DomainError):
    """`details` maps each bad top-level field to its messages."""

    code = "INVALID_INPUT"
    status = 400

    def __init__(self, problems: dict[str, list[str]]) -> None:
        listed = " ".join(f"{field}: {messages[0]}" for field, messages in list(problems.items())[:3])
        super().__init__(_("Correct this and try again. %(problems)s") % {"problems": listed})
        self.details = problems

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
