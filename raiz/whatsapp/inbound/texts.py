"""A WhatsApp message as text. What isn't text becomes a label in brackets, followed by any words that it has."""

import json

from django.utils.translation import gettext as _

from raiz.common.json import dumps, storable
from raiz.conversations.serializers import MAX_TEXT
from raiz.whatsapp.payloads import Payload


def text_of(message: Payload) -> str:
    text = _content(message).strip() or labelled(_("Unsupported message"))
    if message["context"]["forwarded"] or message["context"]["frequently_forwarded"]:
        text = labelled(_("Forwarded"), text)
    if message["referral"]:
        text = labelled(_titled(_("From an ad"), message["referral"]["headline"].text()), text)
    return text[:MAX_TEXT]


def wants_answer(message: Payload) -> bool:
    return message["type"].text() != "reaction" and message["interactive"]["type"].text() != "call_permission_reply"


def labelled(label: str, words: str = "") -> str:
    return f"[{label}] {words}".strip()


def _content(message: Payload) -> str:
    kind = message["type"].text()
    body = message[kind]
    caption = body["caption"].text(MAX_TEXT)
    match kind:
        case "text":
            return body["body"].text(MAX_TEXT)
        case "button":
            return body["text"].text()
        case "interactive":
            return _interactive(body)
        case "image":
            return labelled(_("Image"), caption)
        case "video":
            return labelled(_("Video"), caption)
        case "audio":
            return labelled(_("Voice note") if body["voice"] else _("Audio"), caption)
        case "sticker":
            return labelled(_("Sticker"))
        case "document":
            return labelled(_titled(_("Document"), body["filename"].text()), caption)
        case "media_placeholder":
            return labelled(_("Attachment"))
        case "reaction":
            return labelled(_("Reaction"), body["emoji"].text())
        case "location":
            fields = ("name", "address", "latitude", "longitude")
            return labelled(_("Location"), _listed([body[field].text() for field in fields]))
        case "contacts":
            return labelled(_("Contact card"), "; ".join(map(_card, body)))
        case "order":
            items = [f"{one['quantity'].text()} × {one['product_retailer_id'].text()}" for one in body["product_items"]]
            return labelled(_("Order"), _listed([*items, body["text"].text(MAX_TEXT)]))
    return labelled(_titled(_("Unsupported message"), body["type"].text() if kind == "unsupported" else kind), caption)


def _interactive(body: Payload) -> str:
    kind = body["type"].text()
    reply = body[kind]
    if kind == "nfm_reply":
        return labelled(_("Form"), _form_answers(reply["response_json"].text(MAX_TEXT)))
    if kind == "call_permission_reply":
        return labelled(_("Allowed calls") if reply["response"].text() == "accept" else _("Declined calls"))
    return f"{reply['title'].text()}\n{reply['description'].text()}"


def _form_answers(response: str) -> str:
    try:
        answers = json.loads(response)
        return storable(dumps({name: answer for name, answer in answers.items() if name != "flow_token"}))
    except (ValueError, AttributeError, RecursionError):
        return response


def _card(card: Payload) -> str:
    return _listed([card["name"]["formatted_name"].text(), *(phone["phone"].text() for phone in card["phones"])])


def _titled(label: str, title: str) -> str:
    return f"{label}: {title}" if title else label


def _listed(parts: list[str]) -> str:
    return ", ".join(filter(None, parts))
