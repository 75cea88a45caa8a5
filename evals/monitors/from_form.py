"""The form of a live evaluation starts a monitor instead, when its "repeat" switch is on."""

from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from evals.monitors.models import Every
from evals.monitors.operations import create_monitor
from evals.runs.engine.serializers import CAP_FIELDS
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.web.pages import PageRequest, go_to

EVERY_BY_WINDOW = {"1d": Every.DAY, "7d": Every.WEEK}


def start_repeating(request: PageRequest, body: Json) -> HttpResponse:
    """`body` would start the evaluation once."""
    if body.get("window") not in EVERY_BY_WINDOW:
        raise InvalidInput.of("window", _("To repeat it, choose a window of one day or of seven."))
    if body.keys() & CAP_FIELDS:
        raise InvalidInput.of("repeat", _("To repeat it, remove the cap. The number of conversations limits its cost."))
    own = {name: value for name, value in body.items() if name not in ("origin", "window")}
    monitor = create_monitor(request.actor, own | {"every": EVERY_BY_WINDOW[body["window"]]})
    return go_to(request, reverse("monitors:show", args=[monitor.id]))
