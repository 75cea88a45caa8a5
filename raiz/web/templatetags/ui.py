"""Icons, and small formats that screens share."""

import json
from datetime import date, datetime
from functools import cache, lru_cache
from typing import Any

from babel.dates import format_skeleton
from django import template
from django.http import HttpRequest
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from lucide.templatetags.lucide import lucide

from raiz.runtime.formatting import as_html

register = template.Library()

TONE_ICONS = {
    "success": "circle-check",
    "warning": "triangle-alert",
    "danger": "circle-x",
    "info": "info",
    "accent": "circle-dot",
    "neutral": "circle-minus",
}


@register.simple_tag
def icon(name: str, size: int = 16) -> str:
    """A Lucide icon. It is decoration: its meaning must also be there as text or a label."""
    return _drawn_icon(name, size)


@cache
def _drawn_icon(name: str, size: int) -> str:
    return lucide(name, size=size, aria_hidden="true", **{"class": f"icon icon-{name}"})


@register.filter
def tone_icon(tone: str) -> str:
    return TONE_ICONS[tone]


@register.filter
def when(time: datetime | None) -> str:
    """As short as stays clear, in the reader's zone: "today 14:05", "Dec 20 09:30", "Mar 3, 2024"."""
    if not time:
        return "—"
    local, today, language = timezone.localtime(time), timezone.localdate(), get_language()
    in_full = _day("yMMMd", local.date(), language)
    if local.year == today.year:
        day = {0: _("today"), 1: _("yesterday")}.get((today - local.date()).days)
        short = f"{day or _day('MMMd', local.date(), language)} {local:%H:%M}"
    else:
        short = in_full
    title = f"{in_full} {local:%H:%M:%S %Z}"
    return format_html('<time class="nowrap" datetime="{}" title="{}">{}</time>', local.isoformat(), title, short)


@lru_cache(maxsize=1000)
def _day(skeleton: str, day: date, language: str) -> str:
    return format_skeleton(skeleton, day, locale=language)


@register.filter
def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "—"
    if milliseconds < 1000:
        return f"{milliseconds:.0f}\N{NO-BREAK SPACE}ms"
    return f"{formats.number_format(round(milliseconds / 1000, 1), 1)}\N{NO-BREAK SPACE}s"


@register.filter
def formatted(text: str | None) -> str:
    """A message as WhatsApp draws it, with its *bold* and its _italics_."""
    return mark_safe(as_html(text or ""))


@register.filter
def pretty_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


@register.filter
def initials(name: str) -> str:
    return "".join(word[0] for word in name.split()[:2]).upper()


@register.filter
def is_under(request: HttpRequest, url: str) -> str:
    """Text, not a boolean, so that it also works in a component's attribute."""
    return "yes" if url and request.path.startswith(url) else ""
