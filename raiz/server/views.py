from django.db import Error
from django.http import HttpRequest, JsonResponse

from raiz.server.models import Heartbeat


def health(request: HttpRequest) -> JsonResponse:
    try:
        status = "ok" if Heartbeat.is_recent() else "no worker"
    except Error:
        status = "no database"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)
