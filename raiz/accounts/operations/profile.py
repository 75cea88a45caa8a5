"""What is a member's own: their profile and their notifications."""

from django.db.models import QuerySet
from django.utils.timezone import now

from raiz.workspaces.models import Notification, User

MOST_LISTED = 30


def update_profile(user: User, *, name: str, language: str | None = None, timezone: str | None = None) -> None:
    user.name, user.language, user.timezone = name, language or user.language, timezone or user.timezone
    user.save(update_fields=["name", "language", "timezone"])


def unread(user: User) -> QuerySet[Notification]:
    return user.notifications.filter(read_at=None).order_by("-id")


def read_latest(user: User) -> list[Notification]:
    """Mark all as read, and return the newest as they were before."""
    latest = list(user.notifications.order_by("-id")[:MOST_LISTED])
    if latest:
        unread(user).filter(id__lte=latest[0].id).update(read_at=now())
    return latest
