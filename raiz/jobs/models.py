from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

SILENT_FOR = timedelta(seconds=15)


def key_fingerprint(key: str | None = None) -> str:
    """Tells secret keys apart without giving one away."""
    return salted_hmac("raiz.fingerprint", "", secret=key or settings.SECRET_KEY, algorithm="sha256").hexdigest()[:16]


class Cluster(models.Model):
    """The workers of one `start` or `worker` command, and when they were last seen running."""

    name = models.CharField(primary_key=True, max_length=300)
    workers = models.PositiveIntegerField()
    key_fingerprint = models.CharField(max_length=16)
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)

    @classmethod
    def running(cls) -> models.QuerySet["Cluster"]:
        return cls.objects.filter(seen_at__gt=timezone.now() - SILENT_FOR)

    @property
    def is_running(self) -> bool:
        return self.seen_at > timezone.now() - SILENT_FOR


class ProviderFault(models.Model):
    """How many calls failed in one way within a minute. The provider's words are not kept: they may quote a patient."""

    account = models.CharField(max_length=16)
    model = models.TextField()
    code = models.CharField(max_length=30)
    minute = models.DateTimeField(db_index=True)
    count = models.PositiveIntegerField()


class WaitingReply(models.Model):
    """A reply that the provider has just rate-limited. While there is one, runs start no call on that account."""

    account = models.CharField(max_length=16)
    until = models.DateTimeField()  # In case its process dies.
