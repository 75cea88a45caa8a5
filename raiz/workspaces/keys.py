import hashlib
import secrets

from django.utils import timezone
from rest_framework import serializers

from raiz.common.access import KEY_SCOPES, Actor, Scope, needs
from raiz.common.lookups import found
from raiz.web.serializers import Input, Name, validated
from raiz.workspaces.models import ApiKey


class KeyInput(Input):
    name = Name()
    scopes = serializers.ListField(child=serializers.ChoiceField([s.value for s in KEY_SCOPES]), allow_empty=False)


@needs(Scope.ADMIN)
def create_key(actor: Actor, data: object) -> tuple[ApiKey, str]:
    """Return the key's row, and the only copy of the key."""
    fields = validated(KeyInput, data)
    token = f"raiz_{secrets.token_urlsafe(32)}"
    key = actor.workspace.keys.create(
        sha256=_digest(token), last_characters=token[-4:], created_by=actor.user, **fields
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


def _digest(token: str) -> str:
    # A key is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
