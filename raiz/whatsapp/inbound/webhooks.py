"""The webhook's side: check who is calling, and store what they said. All work on it comes later."""

import hashlib
import hmac
import json
from collections import defaultdict
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from raiz.common.errors import Forbidden, InvalidInput
from raiz.whatsapp import codes
from raiz.whatsapp.alerts import clear_problem, report_problem
from raiz.whatsapp.inbound.events import events_of
from raiz.whatsapp.models import Channel, Event, Receipt
from raiz.whatsapp.payloads import Payload

BATCH = 500


def verify(workspace_id: str, mode: str, token: str) -> None:
    matching = [one.id for one in _connected(workspace_id) if token and constant_time_compare(one.verify_token, token)]
    if mode != "subscribe" or not matching:
        raise Forbidden(_("The verify token is not the one in Settings › Channels."))
    Channel.objects.filter(pk__in=matching).update(verified_at=timezone.now())


def receive(workspace_id: str, body: bytes, signature: str) -> None:
    """One Meta app has one address for all its numbers, so a call speaks for each channel whose secret signed it."""
    connected = _connected(workspace_id)
    signers = [one for one in connected.select_related("agent__live__stored") if _is_signed(body, signature, one)]
    if not signers:
        if signature:
            _note_bad_signature(connected)
        raise Forbidden(_("The signature does not match the app secret in Settings › Channels."))
    try:
        payload = Payload(json.loads(body))
    except (ValueError, RecursionError):
        raise InvalidInput.of("body", _("Send JSON.")) from None
    by_channel = _read(payload, signers)
    with transaction.atomic():
        for channel in sorted(by_channel, key=lambda channel: channel.id):
            # The update also locks the channel, so two copies of a webhook cannot both pass for new.
            if connected.filter(pk=channel.pk).update(last_webhook_at=timezone.now(), bad_signature_at=None):
                _store(channel, by_channel[channel])
                if channel.problem == codes.BAD_SIGNATURE:
                    clear_problem(channel)


def _connected(workspace_id: str) -> QuerySet[Channel]:
    return Channel.objects.filter(workspace_id=workspace_id, is_connected=True)


def _note_bad_signature(channels: QuerySet[Channel]) -> None:
    """Anybody can send one. Meta keeps trying, so admins hear only of those that go on with no good call between."""
    now = timezone.now()
    for channel in channels.exclude(bad_signature_at__gt=now - timedelta(minutes=1)):
        channels.filter(pk=channel.pk).update(bad_signature_at=now)
        if channel.bad_signature_at and not channel.problem:
            report_problem(channel, codes.BAD_SIGNATURE)


def _is_signed(body: bytes, signature: str, channel: Channel) -> bool:
    expected = hmac.new(channel.app_secret.encode(), body, hashlib.sha256).hexdigest()
    return bool(channel.app_secret) and constant_time_compare(signature, f"sha256={expected}")


def _read(payload: Payload, channels: list[Channel]) -> dict[Channel, list[Event]]:
    by_channel: dict[Channel, list[Event]] = defaultdict(list)
    for channel in channels:
        with translation.override(channel.agent.content.language):  # Of the labels, which the agent reads.
            for entry in payload["entry"]:
                for change in entry["changes"]:
                    number = change["value"]["metadata"]["phone_number_id"].text()
                    accounts = entry["id"].text(), change["value"]["waba_info"]["waba_id"].text()
                    if number == channel.phone_number_id or (not number and channel.business_account_id in accounts):
                        by_channel[channel] += events_of(change)
    return by_channel


def _store(channel: Channel, events: list[Event]) -> None:
    remaining = iter(events)
    while batch := list(islice(remaining, BATCH)):
        digests = [event.wamid and _digest(channel, event.wamid) for event in batch]
        known = set(Receipt.objects.filter(pk__in=digests).values_list("pk", flat=True))
        new, receipts = [], []
        for event, digest in zip(batch, digests, strict=True):
            if digest not in known:
                event.channel = channel
                new.append(event)
                if digest:
                    known.add(digest)
                    receipts.append(Receipt(digest))
        Receipt.objects.bulk_create(receipts)
        Event.objects.bulk_create(new)


def _digest(channel: Channel, wamid: str) -> str:
    return hashlib.sha256(f"{channel.id}:{wamid}".encode()).hexdigest()
