from django import template

from raiz.agents.differences import differences
from raiz.agents.outline import outline

register = template.Library()

register.simple_tag(differences)
register.simple_tag(outline)
