from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from raiz.accounts.notifications import read_latest, unread
from raiz.web.pages import PageRequest, page

MOST_TOASTS = 3
LAST_ANNOUNCED = "last_announced_notification"


@page
def check(request: PageRequest) -> HttpResponse:
    """The bell's count, and a toast for each notification that this browser has not shown."""
    news = list(unread(request.user).filter(id__gt=request.session.get(LAST_ANNOUNCED, ""))[:MOST_TOASTS])
    if news:
        request.session[LAST_ANNOUNCED] = news[0].id
    return render(request, "notifications/_check.html", {"news": news})


@require_POST
@page
def read(request: PageRequest) -> HttpResponse:
    return render(request, "notifications/_list.html", {"notifications": read_latest(request.user)})
