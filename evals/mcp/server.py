"""The MCP server. It is stateless, so each request gets one of its own, bound to its actor."""

import inspect
import json
from dataclasses import replace
from functools import cache
from typing import Any

import httpx2
from asgiref.sync import sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from drf_spectacular.generators import SchemaGenerator
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from evals.cases.api import create
from evals.cases.operations import record_feedback
from evals.cases.serializers import CaseOutput, FeedbackInput
from raiz.common.access import Actor
from raiz.common.json import Json, dumps
from raiz.web.api.envelope import handle_exception
from raiz.web.api.routes import url_patterns
from raiz.web.serializers import validated

TOOL_NAME = "raiz_evalCases_create"


async def answer(actor: Actor, request: HttpRequest, body: bytes) -> HttpResponse:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool()])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name != TOOL_NAME:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The only one is {TOOL_NAME}.")
        return await sync_to_async(_record_feedback)(actor, params.arguments or {})

    host = request.get_host()  # Django has checked it against ALLOWED_HOSTS.
    origins = [f"{request.scheme}://{host}", *settings.CSRF_TRUSTED_ORIGINS]
    manager = StreamableHTTPSessionManager(
        Server("raiz", title="Raíz", on_list_tools=list_tools, on_call_tool=call_tool),
        stateless=True,
        json_response=True,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        security_settings=TransportSecuritySettings(validate_host=False, allowed_origins=origins),
    )
    async with manager.run():
        return await _response_of(manager.handle_request, request, body)


@cache
def _tool() -> types.Tool:
    """Described by the API's own route, so that the two cannot drift apart."""
    route = replace(create, variants=())
    document = SchemaGenerator(patterns=url_patterns([route])).get_schema(public=True)  # type: ignore[no-untyped-call]
    return types.Tool(
        name=TOOL_NAME,
        description=inspect.cleandoc(record_feedback.__doc__ or ""),
        input_schema=document["components"]["schemas"]["FeedbackInput"] | {"additionalProperties": False},
        annotations=types.ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False),
    )


def _record_feedback(actor: Actor, arguments: Json) -> types.CallToolResult:
    try:
        actor.require(*record_feedback.scopes)  # Before the input is read, as in the API.
        case = dict(CaseOutput(record_feedback(actor, **validated(FeedbackInput, arguments)).row).data)
    except Exception as error:
        envelope = json.loads(handle_exception(error, {}).content)
        return types.CallToolResult(content=[types.TextContent(text=dumps(envelope))], is_error=True)
    return types.CallToolResult(content=[types.TextContent(text=dumps(case))], structured_content=case)


async def _response_of(app: ASGIApp, request: HttpRequest, body: bytes) -> HttpResponse:
    """Put a Django request to an ASGI app."""
    headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in request.headers.items()]
    asked = httpx2.Request(request.method or "", request.build_absolute_uri(), headers=headers, content=body)
    answered = await httpx2.ASGITransport(app).handle_async_request(asked)
    return HttpResponse(await answered.aread(), status=answered.status_code, headers=answered.headers)
