from datetime import datetime

from django import template
from django.utils.timesince import timesince

from raiz.conversations.operations.conversations import count_queue

register = template.Library()
register.simple_tag(count_queue.function, name="queue_size")


@register.filter
def waited(since: datetime) -> str:
    return timesince(since, depth=1)
