from collections.abc import Collection
from typing import TypedDict, Unpack

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.privacy.models import Policy
from evals.privacy.patients import Patient, identify_patient
from evals.privacy.retention import ERASE_EVERY, expired, overdue
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, NotFound
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations import store, waiting
from raiz.conversations.operations.conversations import conversations_of

# The scope for secrets is the one that only admins have, or can give to a key.
ADMINS_SCOPES = (Scope.WRITE_SECRETS, Scope.WRITE_CONVERSATIONS)


class PolicyChanges(TypedDict, total=False):
    mask_personal_data: bool
    retention_days: int | None


@needs(Scope.READ_CONVERSATIONS)
def get_policy(actor: Actor) -> Policy:
    return Policy.of(actor.workspace.id)


@needs(*ADMINS_SCOPES)
def update_policy(actor: Actor, **changes: Unpack[PolicyChanges]) -> Policy:
    """Mask personal data for the judge and in exports, and erase conversations after a number of days."""
    # The first pass is an hour away, so that a mistyped period can be corrected.
    delay = {"next_erasure_at": timezone.now() + ERASE_EVERY} if changes.get("retention_days") else {}
    return Policy.objects.update_or_create(workspace=actor.workspace, defaults={**changes, **delay})[0]


@needs(Scope.READ_CONVERSATIONS)
def count_expired(actor: Actor) -> int:
    days = get_policy(actor).retention_days
    return expired(actor.workspace.id, days).count() if days else 0


@needs(Scope.READ_CONVERSATIONS)
def list_overdue(actor: Actor) -> list[Json]:
    """By agent, the conversations that outlive the retention period because their contact is still waiting."""
    days = get_policy(actor).retention_days
    return waiting.by_agent(overdue(actor.workspace.id, days)) if days else []


@needs(*ADMINS_SCOPES)
def find_patient(actor: Actor, *, phone: str = "", conversation_id: str | None = None) -> Patient:
    """Says what erasing a patient would take, and changes nothing. Name them by a phone, or by any one conversation."""
    rows = conversations_of(actor)
    return identify_patient(rows, phone, found(rows, conversation_id) if conversation_id else None)


@needs(*ADMINS_SCOPES, Scope.WRITE_AGENTS)
def erase_patient(
    actor: Actor, *, phone: str = "", conversation_id: str | None = None, also: Collection[str] = ()
) -> None:
    """Final. Erases the `conversations` that `find` lists, with their cases, kept ones too, and their text in results.
    Of those under `sameName`, it erases only the ids in `also`."""
    patient = find_patient(actor, phone=phone, conversation_id=conversation_id)
    if not patient.conversations:
        raise NotFound(_("No conversation has this phone."))
    if not set(also) <= {one.id for one in patient.conversations + patient.same_name}:
        raise InvalidInput.of("also", _("One of these conversations does not have this patient's name."))
    chosen = conversations_of(actor).filter(pk__in=[*also, *(one.id for one in patient.conversations)])
    with transaction.atomic():
        list(chosen.select_for_update(no_key=True).order_by("id").values_list("id"))
        store.erase(actor, chosen)
