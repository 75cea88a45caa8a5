"""An app's API is a table of routes. Each only translates between HTTP and one operation."""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, get_origin

from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from pydantic.alias_generators import to_snake
from rest_framework import serializers
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from raiz.common.access import Actor, Operation, Stored
from raiz.common.errors import Unauthorized
from raiz.common.json import Json
from raiz.web.api.envelope import ErrorEnvelope
from raiz.web.api.parsers import StorableJSONParser
from raiz.web.paging import Page
from raiz.web.serializers import Input, Output, arguments, validated

REFUSALS = (400, 401, 403, 404, 409, 413, 429, "5XX")


@dataclass(frozen=True)
class Variant:
    """Another body that a route takes, with an operation and scopes of its own."""

    is_meant: Callable[[Json], bool]
    operation: Operation[..., Any]
    body: type[Input]


@dataclass(frozen=True)
class Route:
    """Calls `operation(actor, *ids in the path, **the validated body or query)`, and answers what it returns.

    That is a row, a `Stored` row (200 when it was already there), a `Page`, None (204) or a ready response.
    """

    name: str
    address: str  # "POST /agents/{id}/draft/publish"
    operation: Operation[..., Any]
    output: type[Output] | None = None
    body: type[Input] | None = None
    query: type[Input] | None = None
    status: int = 200
    files: tuple[str, ...] = ()  # The media types of a route that answers with a file.
    parser: type[BaseParser] = StorableJSONParser
    variants: tuple[Variant, ...] = ()  # The first that is meant takes the request.

    def answer(self, request: Request, ids: Iterable[str]) -> HttpResponseBase:
        actor = request.auth
        if not isinstance(actor, Actor):
            raise Unauthorized(_("Send an API key in the header Authorization: Bearer KEY."))
        if not any(all(map(actor.has, variant.operation.scopes)) for variant in self.variants):
            actor.require(*self.operation.scopes)  # Before the body is read.
        if not self.query:
            validated(Input, request.query_params.dict())
        request.parsers = [self.parser()]
        return self.render(self.call(actor, *ids, data=request.data if self.body else request.query_params.dict()))

    def call(self, actor: Actor, *ids: str, data: object) -> Any:
        if variant := next((one for one in self.variants if isinstance(data, dict) and one.is_meant(data)), None):
            return replace(self, operation=variant.operation, body=variant.body, variants=()).call(
                actor, *ids, data=data
            )
        actor.require(*self.operation.scopes)
        shape = self.body or self.query
        return self.operation(actor, *ids, **(arguments(shape, data) if shape else {}))

    def render(self, result: Any) -> HttpResponseBase:
        if isinstance(result, HttpResponseBase):
            return result
        if self.output is None:
            return Response(status=204)
        if isinstance(result, Page):
            return Response(_list_of(self.output)(result).data, self.status)
        if isinstance(result, Stored):
            return Response(self.output(result.row).data, 201 if result.is_new else 200)
        return Response(self.output(result).data, self.status)

    def handler(self) -> Callable[..., HttpResponseBase]:
        def handle(view: APIView, request: Request, **ids: str) -> HttpResponseBase:
            return self.answer(request, ids.values())

        returned: object = get_origin(self.operation.function.__annotations__["return"])
        is_list = returned is Page
        output = _list_of(self.output) if self.output and is_list else self.output
        statuses = {200, 201} if self.status == 201 else {self.status if output else 204}
        answers: dict[Any, Any] = {(200, kind): bytes for kind in self.files} or dict.fromkeys(statuses, output)
        body: Any = self.body
        description = _described(self.operation)
        if self.variants:
            bodies = [body, *(variant.body for variant in self.variants)]
            body = PolymorphicProxySerializer("Or".join(one.__name__ for one in bodies), bodies, None, many=False)
            description = "\n\n".join([description, *(_described(variant.operation) for variant in self.variants)])
        return extend_schema(
            operation_id=f"raiz.{self.name}",
            tags=[to_snake(self.name.partition(".")[0]).replace("_", " ")],
            description=description,
            parameters=[self.query] if self.query else [],
            request={self.parser.media_type: body} if body else None,
            responses=answers | dict.fromkeys(REFUSALS, ErrorEnvelope),
        )(handle)


def url_patterns(routes: Iterable[Route]) -> list[URLPattern]:
    handlers: dict[str, dict[str, Any]] = defaultdict(dict)
    for route in routes:
        method, address = route.address.split(" /")
        handlers[address][method.lower()] = route.handler()
    # Fixed addresses come first, so that `sample` is not taken for an id.
    return [
        path(re.sub(r"\{(\w+)\}", r"<str:\1>", address), _view(handlers[address]))
        for address in sorted(handlers, key=lambda address: address.count("{"))
    ]


def _described(operation: Operation[..., Any]) -> str:
    return f"{inspect.cleandoc(operation.__doc__ or '')}\n\nScopes: {', '.join(operation.scopes)}.".strip()


def _view(handlers: dict[str, Any]) -> Callable[..., HttpResponseBase]:
    endpoint: type[APIView] = type("Endpoint", (APIView,), {**handlers, "http_method_names": list(handlers)})
    return endpoint.as_view()


@cache
def _list_of(row: type[Output]) -> type[Output]:
    fields = {"data_": row(many=True, source="rows"), "next_cursor": serializers.CharField(allow_null=True)}
    return type(f"{row.__name__}List", (Output,), fields)
