"""No route, field or code that 0.1.0 documented disappears, unless the changelog lists it."""

import json
import re
from copy import deepcopy

import pytest
from django.conf import settings

from tests.upgrade.test_upgrading import recorded

RELEASED = json.loads(recorded("openapi.json"))


def promises(document):
    """Each thing that a client may rely on, named as in `raiz.agents.get 200 settings.evalGate`."""

    def within(schema, place, path=()):
        if name := schema.get("$ref", "").rpartition("/")[2]:
            if name not in path:
                yield from within(document["components"]["schemas"][name], place, (*path, name))
            return
        yield from (f"{place}={value}" for value in schema.get("enum", []) if value not in (None, ""))
        for field, inner in schema.get("properties", {}).items():
            inside = f"{place}{'' if place.endswith(' ') else '.'}{field}"
            yield inside
            yield from within(inner, inside, path)
        for inner in [
            schema.get("items"),
            *(one for key in ("allOf", "anyOf", "oneOf") for one in schema.get(key, [])),
        ]:
            yield from within(inner, place, path) if inner else ()

    def of_operation(address, method, operation):
        name = operation["operationId"]
        yield f"{name} {method.upper()} {address}"
        for parameter in operation.get("parameters", []):
            yield f"{name} ?{parameter['name']}"
            yield from within(parameter["schema"], f"{name} ?{parameter['name']}")
        for part, body in {"request": operation.get("requestBody", {}), **operation["responses"]}.items():
            yield from [f"{name} {part}"] if body else []
            for content in body.get("content", {}).values():
                yield from within(content.get("schema", {}), f"{name} {part} ")

    routes = ((address, *pair) for address, methods in document["paths"].items() for pair in methods.items())
    return {promise for route in routes for promise in of_operation(*route)}


def announced():
    changelog = (settings.ASSETS_DIR / "CHANGELOG.md").read_text("utf-8")
    sections = re.findall(r"### Removed from the API\n(.*?)\n#", changelog, re.DOTALL)
    return set(re.findall(r"`([^`]+)`", "".join(sections)))


def test_nothing_leaves_the_api_unannounced(client, db):
    gone = promises(RELEASED) - promises(client.get("/v1/openapi.json").json())
    assert sorted(gone - announced()) == []


@pytest.mark.parametrize(
    ("remove", "lost"),
    [
        (lambda api: api["paths"]["/v1/raiz/agents"].pop("post"), "raiz.agents.create POST /v1/raiz/agents"),
        (
            lambda api: api["components"]["schemas"]["CaseOutput"]["properties"].pop("version"),
            "raiz.evalCases.get 200 version",
        ),
        (
            lambda api: api["components"]["schemas"]["CaseOutput"]["properties"]["status"]["enum"].remove("kept"),
            "raiz.evalCases.get 200 status=kept",
        ),
    ],
)
def test_a_lost_route_field_or_code_would_show(remove, lost):
    changed = deepcopy(RELEASED)
    remove(changed)
    assert lost in promises(RELEASED) - promises(changed)
