"""Which conversations are one patient's. Raíz keeps no record of a patient: only each conversation's contact."""

import re
from dataclasses import dataclass
from itertools import combinations

from django.db.models import QuerySet

from evals.cases.models import Case, CaseStatus
from evals.checks.masking.digits import national
from raiz.common.text import plain
from raiz.conversations.models import Conversation, Origin
from raiz.imports.readers.contacts import are_different
from raiz.whatsapp.models import Thread


@dataclass(frozen=True)
class Patient:
    conversations: list[Conversation]
    same_name: list[Conversation]  # With no phone to tell by, these may be a namesake's.

    @property
    def message_count(self) -> int:
        return sum(conversation.message_count for conversation in self.conversations)

    @property
    def open_count(self) -> int:
        return sum(conversation.is_open for conversation in self.conversations)

    @property
    def case_count(self) -> int:
        return Case.objects.filter(conversation__in=self.conversations).count()

    @property
    def kept_case_count(self) -> int:
        return Case.objects.filter(conversation__in=self.conversations, status=CaseStatus.KEPT).count()


def identify_patient(rows: QuerySet[Conversation], phone: str, known: Conversation | None) -> Patient:
    """A phone leads to WhatsApp's id for its user, and that id to any other phone that they had."""
    traffic = rows.filter(origin=Origin.LIVE).order_by("id")
    contacts = dict(traffic.values_list("id", "contact"))
    phones = {key: contact["phone"] for key, contact in contacts.items() if contact.get("phone")}

    ids = _with_phone(phones, phones.get(known.id, "")) | {known.id} if known else _with_phone(phones, phone)
    user_ids = Thread.objects.filter(pk__in=ids).exclude(user_id="").values("user_id")
    linked = set(traffic.filter(whatsapp__user_id__in=user_ids).values_list("id", flat=True)) - ids
    ids = ids.union(linked, *(_with_phone(phones, other) for other in {phones.get(key, "") for key in linked}))

    names = {_name_key(contacts[key].get("name")) for key in ids if key in contacts} - {""}
    has_phone = not ids.isdisjoint(phones)
    same_name = [
        key
        for key, contact in contacts.items()
        if key not in ids and not (has_phone and key in phones) and _name_key(contact.get("name")) in names
    ]
    listed = rows.select_related("agent").order_by("id")
    return Patient(list(listed.filter(pk__in=ids)), list(listed.filter(pk__in=same_name)))


def _with_phone(phones: dict[str, str], phone: str) -> set[str]:
    """With or without its country code, unless that would take in the numbers of two countries."""
    if not (wanted := national(phone).lstrip("0")):
        return set()
    alike = {key: {"phone": one} for key, one in phones.items() if national(one).lstrip("0") == wanted}
    alike = {key: one for key, one in alike.items() if not are_different(one, {"phone": phone})}
    if any(are_different(*pair) for pair in combinations({one["phone"]: one for one in alike.values()}.values(), 2)):
        return {key for key in alike if re.sub(r"\D", "", phones[key]) == re.sub(r"\D", "", phone)}
    return set(alike)


def _name_key(name: str | None) -> str:
    return " ".join(plain(name or "").split())
