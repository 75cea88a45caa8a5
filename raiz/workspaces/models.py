from typing import ClassVar

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils.translation import gettext_lazy as _

from raiz.common.access import Actor, Scope
from raiz.common.models import Resource
from raiz.workspaces.encryption import EncryptedField


class Workspace(Resource):
    prefix = "wsp"

    name = models.CharField(max_length=200, unique=True)
    model_choices = models.JSONField(default=dict)  # For each role or alias that was chosen: `connection::model`.


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())


class User(AbstractBaseUser):
    USERNAME_FIELD = "email"

    email = models.EmailField(unique=True)  # In lower case.
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=5, choices=settings.LANGUAGES, default="es")
    timezone = models.CharField(max_length=64, default="UTC")

    objects: ClassVar[UserManager] = UserManager()

    def find_actor(self) -> Actor | None:
        """None for someone who is no longer a member of any workspace."""
        member = Membership.objects.select_related("workspace", "user").filter(user=self).first()
        return member.actor if member else None


class MemberRole(models.TextChoices):
    VIEWER = "viewer", _("Viewer")
    EDITOR = "editor", _("Editor")
    ADMIN = "admin", _("Admin")


ROLE_SCOPES: dict[str, frozenset[Scope]] = {
    MemberRole.VIEWER: frozenset({Scope.READ_AGENTS, Scope.READ_CONVERSATIONS}),
    MemberRole.EDITOR: frozenset({Scope.WRITE_AGENTS, Scope.WRITE_CONVERSATIONS}),
    MemberRole.ADMIN: frozenset(Scope),
}


class Membership(Resource):
    prefix = "mem"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    user = models.OneToOneField(User, models.CASCADE, related_name="membership")
    role = models.CharField(max_length=10, choices=MemberRole)

    @property
    def actor(self) -> Actor:
        return Actor(self.workspace, ROLE_SCOPES[self.role], self.user.name, self.user)


class ApiKey(Resource):
    prefix = "key"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64, unique=True)
    last_characters = models.CharField(max_length=4)
    scopes = models.JSONField()
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    creator_name = models.CharField(max_length=200, blank=True, default="")  # It outlives that member's account.
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    @property
    def actor(self) -> Actor:
        return Actor(self.workspace, frozenset(self.scopes), self.name, self.created_by)


class Secret(Resource):
    """A value that integrations may send to one host, and that nobody can read back."""

    prefix = "sec"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="secrets")
    name = models.CharField(max_length=64)
    host = models.CharField(max_length=253)
    value = EncryptedField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_secret_per_name")]


class ModelConnection(models.Model):
    """One of a workspace's own model providers. Until roles are chosen, the oldest comes before the server's."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="connections")
    name = models.CharField(max_length=40, default="default")
    kind = models.CharField(max_length=20, blank=True)  # Names a preset. Left empty, the address tells.
    base_url = models.CharField(max_length=500, blank=True)
    api_key = EncryptedField(blank=True)
    model = models.CharField(max_length=200, blank=True)  # For any role that names no other.
    max_concurrency = models.PositiveIntegerField(null=True)
    turn_timeout = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_connection_per_name")]


class Notification(Resource):
    """Kept as facts, not as a sentence, so that it is read in the user's language."""

    prefix = "ntf"

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications")
    kind = models.CharField(max_length=40)  # Names its template, templates/notifications/KIND.html.
    facts = models.JSONField()
    read_at = models.DateTimeField(null=True)
