from django import template

from raiz.trial.views import card_context

register = template.Library()
register.inclusion_tag("trial/_card.html", name="trial_model_card")(card_context)
