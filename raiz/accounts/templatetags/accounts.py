from django import template
from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string

from raiz.accounts.operations.profile import unread
from raiz.accounts.serializers import time_zones
from raiz.workspaces.models import Notification, User

register = template.Library()
register.simple_tag(time_zones, name="time_zones")


@register.filter
def unread_count(user: User) -> int:
    return unread(user).count()


@register.filter
def public_url(path: str, request: HttpRequest) -> str:
    """For a link that goes to someone else, who may not reach the address that the admin is using."""
    return f"{settings.RAIZ_PUBLIC_URL}{path}" if settings.RAIZ_PUBLIC_URL else request.build_absolute_uri(path)


@register.filter
def as_html(notification: Notification) -> str:
    return render_to_string(f"notifications/{notification.kind}.html", notification.facts)
