"""The only code that calls Meta. Of an error only the code is kept, because its text may quote a token or a number."""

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
    answer = _post(thread.channel, "messages", address | message | {"biz_opaque_callback_data": tracker})
    if wamid := answer["messages"].first["id"].text():
        return wamid
    raise GraphError(codes.NO_OUTCOME)


def show_typing(channel: Channel, wamid: str) -> None:
    with suppress(GraphError):  # A courtesy, which must not cost the reply.
        body = {"status": "read", "message_id": wamid, "typing_indicator": {"type": "text"}}
        _post(channel, "messages", body, TYPING_TIMEOUT)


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
