"""API keys and secrets."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.core.cache import cache
from django.db import OperationalError
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, NotFound
from raiz.common.lookups import found
from raiz.workspaces.models import ApiKey, Secret

SECRET_NAME = re.compile(r"\w{1,64}", re.ASCII)
NOTE_USE_EVERY = timedelta(minutes=10)


@needs(Scope.ADMIN)
def create_key(actor: Actor, *, name: str, scopes: Sequence[str]) -> tuple[ApiKey, str]:
    """Return the key's row, and the only copy of the key."""
    token = f"raiz_{secrets.token_urlsafe(32)}"
    key = actor.workspace.keys.create(
        name=name,
        scopes=list(scopes),
        sha256=_digest(token),
        last_characters=token[-4:],
        created_by=actor.user,
        creator_name=actor.name if actor.user else "",
    )
    return key, token


@needs(Scope.ADMIN)
def list_keys(actor: Actor) -> list[ApiKey]:
    return list(actor.workspace.keys.filter(revoked_at=None).order_by("-id"))


@needs(Scope.ADMIN)
def revoke_key(actor: Actor, key_id: str) -> None:
    key = found(actor.workspace.keys.filter(revoked_at=None), key_id)
    key.revoked_at = timezone.now()
    key.save(update_fields=["revoked_at"])


def find_key(token: str) -> ApiKey | None:
    valid = ApiKey.objects.select_related("workspace", "created_by").filter(revoked_at=None)
    return valid.filter(sha256=_digest(token)).first()


def note_use(key: ApiKey) -> None:
    """Only now and then, so that reading through the API does not queue for the database's write lock."""
    now = timezone.now()
    is_stale = key.last_used_at is None or key.last_used_at < now - NOTE_USE_EVERY
    if is_stale and cache.add(f"used:{key.id}", True, NOTE_USE_EVERY.total_seconds()):
        with suppress(OperationalError):  # A full disk must not refuse a request that only reads.
            ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)


@needs(Scope.WRITE_SECRETS)
def set_secret(actor: Actor, name: str, *, value: str, host: str) -> None:
    """Store a value that tools may send to one host, as `{{secret.NAME}}`. It can never be read back."""
    if not SECRET_NAME.fullmatch(name):
        raise InvalidInput.of("name", _("Use up to 64 letters, digits and underscores."))
    actor.workspace.secrets.update_or_create(name=name, defaults={"value": value, "host": host.lower()})


@needs(Scope.WRITE_SECRETS)
def delete_secret(actor: Actor, name: str) -> None:
    if not (SECRET_NAME.fullmatch(name) and actor.workspace.secrets.filter(name=name).delete()[0]):
        raise NotFound(_("This workspace has no secret with that name."))


@needs(Scope.WRITE_SECRETS)
def list_secrets(actor: Actor) -> list[Secret]:
    return list(actor.workspace.secrets.defer("value").order_by("name"))


def _digest(token: str) -> str:
    # A key is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
