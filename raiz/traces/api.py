import json
from collections import Counter
from collections.abc import Callable, Iterable

from django.db import OperationalError
from django.http import HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from google.protobuf.json_format import MessageToDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from rest_framework import serializers
from rest_framework.request import Request

from raiz.common.access import Actor
from raiz.common.errors import DomainError, Unauthorized
from raiz.traces import operations, otlp
from raiz.traces.models import HARMLESS, Fate
from raiz.web.api.envelope import error_response
from raiz.web.api.routes import Route
from raiz.web.serializers import Output


class TracesUnavailable(DomainError):
    code = "UNAVAILABLE"
    status = 503  # An exporter sends its batch again after a 503, and drops it after a 500.


class PartialSuccessOutput(Output):
    rejected_spans = serializers.CharField()
    error_message = serializers.CharField()


class SpansReceivedOutput(Output):
    partial_success = PartialSuccessOutput(required=False)


class UnusedSpansOutput(Output):
    cause = serializers.ChoiceField(Fate.values, source="fate")
    message = serializers.CharField(source="get_fate_display")
    count = serializers.IntegerField()
    last_at = serializers.DateTimeField()


class TraceStatusOutput(Output):
    used = serializers.IntegerField()
    waiting = serializers.IntegerField()
    last_received_at = serializers.DateTimeField(allow_null=True)
    unused = UnusedSpansOutput(many=True)


class OtlpRoute(Route):
    """Reads and answers as OTLP says, in the format of the request."""

    def answer(self, request: Request, ids: Iterable[str]) -> HttpResponseBase:
        is_protobuf = "protobuf" in request.content_type.lower()
        try:
            return _accepted(self._receive(request, ids, is_protobuf), is_protobuf)
        except DomainError as error:
            return _refused(error, is_protobuf)
        except OperationalError:
            return _refused(TracesUnavailable(_("The database is busy. Send these spans again.")), is_protobuf)

    def _receive(self, request: Request, ids: Iterable[str], is_protobuf: bool) -> Counter[Fate]:
        if not isinstance(actor := request.auth, Actor):
            raise Unauthorized(_("Send an API key in the header Authorization: Bearer KEY."))
        actor.require(*self.operation.scopes)  # Before the body is read.
        body = otlp.unpacked(request.body, request.headers.get("Content-Encoding", ""))
        (agent_id,) = ids
        return operations.receive_spans(actor, agent_id, otlp.spans_of(body, is_protobuf=is_protobuf))

    def handler(self) -> Callable[..., HttpResponseBase]:
        return extend_schema(request={"application/json": dict, otlp.PROTOBUF: bytes})(super().handler())


def _accepted(fates: Counter[Fate], is_protobuf: bool) -> HttpResponse:
    answer = ExportTraceServiceResponse()
    if lost := {fate: count for fate, count in fates.items() if count and fate not in HARMLESS}:
        answer.partial_success.rejected_spans = sum(lost.values())
        answer.partial_success.error_message = " ".join(f"({count}) {fate.label}" for fate, count in lost.items())
    return (
        HttpResponse(answer.SerializeToString(), otlp.PROTOBUF) if is_protobuf else JsonResponse(MessageToDict(answer))
    )


def _refused(error: DomainError, is_protobuf: bool) -> HttpResponse:
    """OTLP's clients read a `Status`. In JSON, its message fits beside the API's usual envelope."""
    response = error_response(error)
    if is_protobuf:
        response.content, response["Content-Type"] = Status(message=error.message).SerializeToString(), otlp.PROTOBUF
    else:
        response.content = json.dumps(json.loads(response.content) | {"message": error.message})
    return response


routes = [
    OtlpRoute("traces.export", "POST /agents/{id}/otlp/v1/traces", operations.receive_spans, SpansReceivedOutput),
    Route("traces.status", "GET /agents/{id}/traces", operations.get_trace_status, TraceStatusOutput),
]
