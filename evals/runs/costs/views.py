from collections.abc import Callable
from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import render

from evals.runs.costs.estimate import Estimate
from evals.runs.engine.serializers import CAP_FIELDS, CapInput
from raiz.common.errors import DomainError, Forbidden, InvalidInput, NotFound
from raiz.web.pages import PageRequest
from raiz.web.serializers import validated

LOW_CAP = 0.75  # Of the estimate. Above this, the cap is within the estimate's own error.


def show_estimate(request: PageRequest, estimating: Callable[[], Estimate]) -> HttpResponse:
    """Answer a form's `<c-cost>` or `<c-estimate>`, with a warning if the cap in it would stop the run early."""
    try:
        estimate = estimating()
    except (Forbidden, NotFound):
        raise
    except DomainError:  # The form says what is wrong when it is sent.
        return render(request, "costs/_estimate.html")
    share = 1.0
    with suppress(InvalidInput):
        cap = validated(CapInput, {name: request.POST[name] for name in CAP_FIELDS if request.POST.get(name)})
        share = estimate.share_within(**cap)
    context = {"estimate": estimate, "cap_is_low": share < LOW_CAP, "affordable": int(share * estimate.items)}
    return render(request, "costs/_estimate.html", context)
