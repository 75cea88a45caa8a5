"""JSON Schemas of an agent's files, made from the serializers that validate them. Reading them needs no key."""

import json
from functools import cache

from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.utils import translation
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from evals.suites.serializers import MAX_TESTS, TestInput
from raiz.agents.serializers import AgentFields
from raiz.common.json import Json

SHAPES = {"agent": AgentFields, "tests": TestInput}


@cache
def schema_of(name: str) -> Json:
    class Described(APIView):  # The generator of the API's reference describes only what a view takes.
        @extend_schema(request={"application/json": SHAPES[name]}, responses={204: None})
        def post(self, request: Request) -> None: ...

    with translation.override("en"):
        document = SchemaGenerator(patterns=[path(name, Described.as_view())]).get_schema(public=True)  # type: ignore[no-untyped-call]
    shapes = json.loads(json.dumps(document["components"]["schemas"]).replace("#/components/schemas/", "#/$defs/"))
    for shape in shapes.values():
        shape["additionalProperties"] = False  # As every `Input` refuses unknown fields.
    one = {"$ref": f"#/$defs/{SHAPES[name].__name__}"}
    whole = {"type": "array", "items": one, "maxItems": MAX_TESTS} if name == "tests" else one
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole, "$defs": shapes}


@require_safe
def published(request: HttpRequest, name: str) -> JsonResponse:
    return JsonResponse(schema_of(name))


urlpatterns = [path(f"v1/schemas/{name}.json", published, {"name": name}, name=f"{name}-schema") for name in SHAPES]
