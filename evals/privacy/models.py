from django.db import models
from django.utils import timezone

from raiz.workspaces.models import Workspace


class Policy(models.Model):
    """What a workspace does about patients' data. One with no row masks them, and keeps everything."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, primary_key=True, related_name="+")
    mask_personal_data = models.BooleanField(default=True)
    retention_days = models.PositiveIntegerField(null=True)
    next_erasure_at = models.DateTimeField(default=timezone.now)

    @classmethod
    def of(cls, workspace_id: str) -> "Policy":
        return cls.objects.filter(pk=workspace_id).first() or cls(workspace_id=workspace_id)
