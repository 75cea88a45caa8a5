from django import template

from evals.runs.engine.kinds import kinds

register = template.Library()


@register.filter
def notice_template(kind: str) -> str | None:
    return kinds()[kind].notice
