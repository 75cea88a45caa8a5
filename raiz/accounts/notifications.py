from django.db.models import QuerySet
from django.utils import timezone

from raiz.workspaces.models import Notification, User

MOST_LISTED = 30


def unread(user: User) -> QuerySet[Notification]:
    return user.notifications.filter(read_at=None).order_by("-id")


def read_latest(user: User) -> list[Notification]:
    """Mark all as read, and return the newest as they were before."""
    latest = list(user.notifications.order_by("-id")[:MOST_LISTED])
    if latest:
        unread(user).filter(id__lte=latest[0].id).update(read_at=timezone.now())
    return latest
