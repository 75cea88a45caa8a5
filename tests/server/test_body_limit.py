import asyncio
import json

import pytest

from raiz.asgi import application

MB = 2**20
FORM = {"content-type": "multipart/form-data; boundary=x"}


def post(path, headers, megabytes=0):
    """Returns the status, the answer, and how many of the body's megabytes were read."""
    sent, unread = [], [b" " * MB] * megabytes + [b""]

    async def receive():
        if not unread:
            await asyncio.Future()
        return {"type": "http.request", "body": unread.pop(0), "more_body": bool(unread)}

    async def send(event):
        sent.append(event)

    headers = [(name.encode(), str(value).encode()) for name, value in {"host": "localhost", **headers}.items()]
    asyncio.run(application({"type": "http", "method": "POST", "path": path, "headers": headers}, receive, send))
    return sent[0]["status"], sent[1].get("body", b"").decode(), megabytes + 1 - len(unread)


@pytest.mark.parametrize(
    ("path", "headers", "limit"),
    [
        ("/v1/raiz/agents", {"content-length": 10 * MB + 1}, 10),
        ("/mcp", {"content-length": 10 * MB + 1}, 10),
        ("/v1/raiz/agents", FORM | {"content-length": 12 * MB}, 10),
        ("/v1/raiz/imports", {"content-length": 12 * MB}, 10),
        ("/v1/raiz/imports", FORM | {"content-length": 202 * MB}, 200),
    ],
)
def test_a_body_that_declares_too_much_is_refused_unread(path, headers, limit):
    status, answer, read = post(path, headers, megabytes=1)
    assert (status, json.loads(answer)["error"]["code"], read) == (413, "REQUEST_TOO_LARGE", 0)
    assert f" {limit} MB" in answer


def test_a_body_that_declares_no_length_is_read_no_further_than_the_limit():
    status, _, read = post("/v1/raiz/agents", {}, megabytes=50)
    assert (status, read) == (413, 11)


def test_an_import_may_be_larger():
    assert post("/v1/raiz/imports", FORM | {"content-length": 12 * MB}, megabytes=12)[0] == 401


def test_a_browser_gets_a_page_in_its_language():
    status, answer, _ = post("/sign-in", {"content-length": 11 * MB, "accept": "text/html"})
    assert status == 413 and "<html" in answer and "más de 10 MB" in answer
