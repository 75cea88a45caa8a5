from django.core import signing
from django.db import models
from django.urls import reverse
from django.utils import timezone

from raiz.common.models import Resource
from raiz.workspaces.models import MemberRole, User, Workspace


def link_signer() -> signing.Signer:
    return signing.Signer(sep=".", salt="raiz.invitation")


class Invitation(Resource):
    """A link that makes one member, and is deleted as it does. The first visit's has no workspace and no expiry."""

    prefix = "inv"

    workspace = models.ForeignKey(Workspace, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=10, choices=MemberRole)
    note = models.CharField(max_length=200, blank=True)  # Who it is for.
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField(null=True)

    @property
    def token(self) -> str:
        return link_signer().sign(self.id)

    @property
    def path(self) -> str:
        return reverse("accounts:join" if self.workspace_id else "accounts:setup", args=[self.token])


class PasswordAttempt(models.Model):
    """A recent try that was not the right password."""

    account = models.CharField(max_length=64, db_index=True)  # A digest: people type passwords in the email field.
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now)
