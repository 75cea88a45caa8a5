from datetime import timedelta

from django.db import models
from django.utils import timezone

SILENT_FOR = timedelta(seconds=15)


class Heartbeat(models.Model):
    """One row: when any machine last saw its workers running."""

    at = models.DateTimeField()

    @classmethod
    def beat(cls) -> None:
        cls.objects.update_or_create(pk=1, defaults={"at": timezone.now()})

    @classmethod
    def is_recent(cls) -> bool:
        return cls.objects.filter(at__gt=timezone.now() - SILENT_FOR).exists()
