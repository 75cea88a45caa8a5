from django.db import Error
from django.http import HttpRequest, JsonResponse

from raiz.jobs.models import Cluster


def health(request: HttpRequest) -> JsonResponse:
    try:
        status = "ok" if Cluster.running().exists() else "no worker"
    except Error:
        status = "no database"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)
