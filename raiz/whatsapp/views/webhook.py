from threading import BoundedSemaphore

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from raiz.common.errors import DomainError
from raiz.whatsapp.inbound import webhooks

# Each request has a thread and a database connection of its own. Meta can send hundreds at once, and PostgreSQL
# allows 100 connections by default, so the others wait here.
AT_ONCE = BoundedSemaphore(8)


@csrf_exempt
@require_http_methods(["GET", "POST"])
def webhook(request: HttpRequest, workspace_id: str) -> HttpResponse:
    """Meta repeats whatever gets no 200, so that is answered only once all is stored."""
    AT_ONCE.acquire()
    try:
        if request.method == "GET":
            webhooks.verify(workspace_id, request.GET.get("hub.mode", ""), request.GET.get("hub.verify_token", ""))
        else:
            webhooks.receive(workspace_id, request.body, request.headers.get("X-Hub-Signature-256", ""))
    except DomainError as error:
        return HttpResponse(error.message, "text/plain; charset=utf-8", error.status)
    finally:
        if not connection.in_atomic_block:
            connection.close()
        AT_ONCE.release()
    return HttpResponse(request.GET.get("hub.challenge", ""), "text/plain; charset=utf-8")
