import base64
from collections.abc import Iterator
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models.functions import Cast
from django.utils.crypto import salted_hmac


def _cipher() -> MultiFernet:
    keys = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    digests = [salted_hmac("raiz.encryption", "", secret=key, algorithm="sha256").digest() for key in keys]
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])


class EncryptedField(models.TextField[str, str]):
    """Text encrypted under the secret key. If that key was lost it reads as empty, and can be entered again."""

    def get_prep_value(self, value: str) -> str:
        return _cipher().encrypt(value.encode()).decode()

    def from_db_value(self, value: str, expression: Any, connection: Any) -> str:
        try:
            return _cipher().decrypt(value).decode()
        except InvalidToken:
            return ""


def reencrypt() -> tuple[int, int]:
    """Put every stored value under the current key. Returns how many were, and how many no key could read."""
    cipher, done, unreadable = _cipher(), 0, 0
    for model, name in _encrypted_columns():
        # As stored: through the field, a value that no key reads would come as empty, and be overwritten.
        rows = model._default_manager.annotate(token=Cast(name, models.TextField()))
        for pk, token in list(rows.values_list("pk", "token")):
            try:
                fresh = models.Value(cipher.rotate(token).decode(), models.TextField())
            except InvalidToken:
                unreadable += 1
            else:
                done += rows.filter(pk=pk, token=token).update(**{name: fresh})
    return done, unreadable


def _encrypted_columns() -> Iterator[tuple[type[Any], str]]:
    for model in apps.get_models():
        yield from ((model, field.name) for field in model._meta.local_fields if isinstance(field, EncryptedField))
