import base64
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import models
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
