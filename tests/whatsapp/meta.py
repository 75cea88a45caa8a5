"""Meta's side of the webhook: payloads, signed and posted as it would."""

import hashlib
import hmac
import itertools
import json
import time

from django.test import Client

from raiz.web.serializers import arguments
from raiz.whatsapp.operations.channels import connect_channel
from raiz.whatsapp.serializers import ChannelInput
from tests.whatsapp.fake_graph import ACCOUNT_ID, NUMBER_ID, TOKEN

SECRET, MARTA, BUSINESS = "secreto-de-la-app", "573001112233", "576015551000"
HOUR = 3600
_serial = itertools.count(1)


def channel_fields(agent, **fields):
    ids = {"agentId": agent.id, "phoneNumberId": NUMBER_ID, "businessAccountId": ACCOUNT_ID}
    return ids | {"accessToken": TOKEN, "appSecret": SECRET} | fields


def make_channel(admin, agent, **fields):
    return connect_channel(admin, **arguments(ChannelInput, channel_fields(agent, **fields)))


def message(kind, content, ago=0, sender=MARTA, **fields):
    about = {"id": f"wamid.IN{next(_serial)}", "timestamp": str(int(time.time() - ago)), "type": kind, kind: content}
    return about | ({"from": sender} if sender else {}) | fields


def text(body, **fields):
    return message("text", {"body": body}, **fields)


def change(field="messages", number=NUMBER_ID, **value):
    return {"field": field, "value": {"metadata": {"phone_number_id": number}, **value}}


def envelope(*changes):
    return {"object": "whatsapp_business_account", "entry": [{"id": ACCOUNT_ID, "changes": list(changes)}]}


def signature(body, secret=SECRET):
    return f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"


class Meta:
    def __init__(self, channel):
        self.url = f"/webhooks/whatsapp/{channel.workspace_id}"
        self.client = Client(enforce_csrf_checks=True)

    def post(self, payload, secret=SECRET):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        return self.client.post(
            self.url, body, "application/json", headers={"X-Hub-Signature-256": signature(body, secret)}
        )

    def sends(self, *changes):
        assert self.post(envelope(*changes)).status_code == 200

    def delivers(self, *messages):
        """A string is a text from Marta."""
        messages = [text(one) if isinstance(one, str) else one for one in messages]
        self.sends(change(contacts=[{"wa_id": MARTA, "profile": {"name": "Marta Ríos"}}], messages=messages))

    def echoes(self, echo):
        echo = text(echo) if isinstance(echo, str) else echo
        self.sends(change("smb_message_echoes", message_echoes=[echo | {"from": BUSINESS, "to": MARTA}]))

    def reports(self, sent, status, code=None):
        about = {"id": sent["id"], "status": status, "timestamp": str(int(time.time()))}
        tracker = {key: sent[key] for key in ["biz_opaque_callback_data"] if key in sent}
        self.sends(change(statuses=[about | tracker | ({"errors": [{"code": code}]} if code else {})]))
