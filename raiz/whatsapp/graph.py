"""The only code that calls Meta. Of an error only the code is kept, because its text may quote a token or a number."""

import re
import time
from contextlib import suppress
from functools import cache

import httpx2
from django.conf import settings

from raiz.common.json import Json
from raiz.whatsapp import codes
from raiz.whatsapp.models import Channel, Thread
from raiz.whatsapp.payloads import Payload

TIMEOUT = 15
TYPING_TIMEOUT = 2
MEDIA_DOMAINS = (".fbsbx.com", ".fbcdn.net", ".facebook.com", ".whatsapp.net")
# WhatsApp knows mobiles in Mexico and Argentina with a digit after the country code, which allow lists leave out.
EXTRA_DIGIT = re.compile(r"(521|549)[0-9]{10}")
NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.UnsupportedProtocol)


class GraphError(Exception):
    """With `codes.NO_OUTCOME` the request may have had its effect. With any other code it had none."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


def send_text(thread: Thread, text: str, tracker: str) -> str:
    """Return WhatsApp's id for the message, which is accepted but not yet delivered."""
    address = {"to": f"+{thread.phone}"} if thread.phone else {"recipient": thread.user_id}
    message = {"recipient_type": "individual", "type": "text", "text": {"body": text}}
    message["biz_opaque_callback_data"] = tracker
    try:
        answer = _post(thread.channel, "messages", address | message)
    except GraphError as error:
        if error.code != codes.NOT_ALLOWED or not EXTRA_DIGIT.fullmatch(thread.phone):
            raise
        answer = _post(thread.channel, "messages", {"to": f"+{thread.phone[:2]}{thread.phone[3:]}"} | message)
    if wamid := answer["messages"].first["id"].text():
        return wamid
    raise GraphError(codes.NO_OUTCOME)


def show_typing(channel: Channel, wamid: str) -> None:
    with suppress(GraphError):  # A courtesy, which must not cost the reply.
        body = {"status": "read", "message_id": wamid, "typing_indicator": {"type": "text"}}
        _post(channel, "messages", body, TYPING_TIMEOUT)


def download_media(channel: Channel, media_id: str, most_bytes: int) -> tuple[bytes, str]:
    """The file and its media type. The request carries the token, so it goes only to Meta, and follows no redirect."""
    if not (media_id.isascii() and media_id.isdigit()):
        raise GraphError(codes.UNKNOWN)
    about = _call(channel, "GET", f"{media_id}?phone_number_id={channel.phone_number_id}")
    if (about["file_size"].number() or 0) > most_bytes:
        raise GraphError(codes.TOO_LARGE)
    headers = {"Authorization": f"Bearer {channel.access_token}", "Accept-Encoding": "identity"}
    content, deadline = bytearray(), time.monotonic() + TIMEOUT
    try:
        url = httpx2.URL(about["url"].text(4000))
        if not is_media_address(url):
            raise GraphError(codes.UNTRUSTED_ADDRESS)
        with _client().stream("GET", url, headers=headers, timeout=TIMEOUT) as response:
            response.raise_for_status()
            for chunk in response.iter_raw():
                content += chunk
                if len(content) > most_bytes or time.monotonic() > deadline:
                    raise GraphError(codes.TOO_LARGE)
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise GraphError(codes.UNREACHABLE) from None
    return bytes(content), about["mime_type"].text(100)


def is_media_address(url: httpx2.URL) -> bool:
    """One of Meta's, or that of the Graph server which the operator set."""
    graph = httpx2.URL(settings.RAIZ_WHATSAPP_GRAPH_URL)
    is_metas = url.scheme == "https" and url.port is None and url.host.endswith(MEDIA_DOMAINS)
    return is_metas or (url.scheme, url.netloc) == (graph.scheme, graph.netloc)


def request_history(channel: Channel) -> None:
    _post(channel, "smb_app_data", {"sync_type": "history"})


def describe_number(channel: Channel) -> tuple[str, str]:
    """The number as people dial it, and the business's name."""
    answer = _call(channel, "GET", f"{channel.phone_number_id}?fields=display_phone_number,verified_name")
    if not answer["display_phone_number"]:
        raise GraphError(codes.UNKNOWN)
    return answer["display_phone_number"].text(50), answer["verified_name"].text()


def subscribe(channel: Channel) -> None:
    """Meta sends an account's webhooks only to the apps that are subscribed to it."""
    _call(channel, "POST", f"{channel.business_account_id}/subscribed_apps")


def _post(channel: Channel, edge: str, body: Json, timeout: float = TIMEOUT) -> Payload:
    return _call(
        channel, "POST", f"{channel.phone_number_id}/{edge}", {"messaging_product": "whatsapp"} | body, timeout
    )


def _call(channel: Channel, method: str, path: str, body: Json | None = None, timeout: float = TIMEOUT) -> Payload:
    if not channel.access_token:
        raise GraphError(codes.NO_TOKEN)
    url, headers = f"{settings.RAIZ_WHATSAPP_GRAPH_URL}/{path}", {"Authorization": f"Bearer {channel.access_token}"}
    try:
        response = _client().request(method, url, json=body, headers=headers, timeout=timeout)
        answer = Payload(response.json())
    except NEVER_LEFT:
        raise GraphError(codes.UNREACHABLE) from None
    except (httpx2.HTTPError, ValueError):
        raise GraphError(codes.NO_OUTCOME) from None
    if code := answer["error"]["code"].text(30):
        raise GraphError(code)
    if not response.is_success:
        raise GraphError(codes.UNKNOWN if response.is_client_error else codes.NO_OUTCOME)
    return answer


@cache
def _client() -> httpx2.Client:
    # A kept connection that the other end had closed would leave a message's outcome unknown.
    return httpx2.Client(limits=httpx2.Limits(max_keepalive_connections=0))
