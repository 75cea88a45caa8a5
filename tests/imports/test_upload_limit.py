import asyncio
import json

from raiz.asgi import application


def test_an_upload_past_the_limit_is_refused_before_its_body_is_read():
    sent = []

    async def receive():
        raise AssertionError("The body was read.")

    async def send(event):
        sent.append(event)

    scope = {"type": "http", "method": "POST", "path": "/v1/raiz/imports", "headers": [(b"content-length", b"9" * 10)]}
    asyncio.run(application(scope, receive, send))
    assert (sent[0]["status"], json.loads(sent[1]["body"])["error"]["code"]) == (413, "REQUEST_TOO_LARGE")
