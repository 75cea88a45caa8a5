"""The links that make members: an admin's invitation, and the one that `start` prints for the first admin."""

from datetime import timedelta
from typing import NotRequired, TypedDict, Unpack

from django.core import signing
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.accounts.models import Invitation, link_signer
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidInput
from raiz.common.lookups import found
from raiz.workspaces.models import MemberRole, Membership, User, Workspace

VALID_FOR = timedelta(days=7)


class NewAccount(TypedDict):
    name: str
    email: str
    password: str
    language: NotRequired[str]
    timezone: NotRequired[str]


class LinkSpent(DomainError):
    code = "LINK_SPENT"
    status = 410

    def __init__(self) -> None:
        super().__init__(_("This link was already used, or has expired. Sign in, or ask an admin for a new one."))


@needs(Scope.ADMIN)
def invite(actor: Actor, *, role: str, note: str = "") -> Invitation:
    expires_at = timezone.now() + VALID_FOR
    return actor.workspace.invitations.create(role=role, note=note, created_by=actor.user, expires_at=expires_at)


@needs(Scope.ADMIN)
def list_invitations(actor: Actor) -> list[Invitation]:
    return list(_usable().filter(workspace=actor.workspace).order_by("-id"))


@needs(Scope.ADMIN)
def get_invitation(actor: Actor, invitation_id: str) -> Invitation:
    return found(actor.workspace.invitations.all(), invitation_id)


@needs(Scope.ADMIN)
def revoke_invitation(actor: Actor, invitation_id: str) -> None:
    get_invitation(actor, invitation_id).delete()


def find_invitation(token: str) -> Invitation:
    try:
        return _usable().get(id=link_signer().unsign(token))
    except (signing.BadSignature, Invitation.DoesNotExist):
        raise LinkSpent from None


def inviting_workspace(invitation: Invitation) -> Workspace:
    if invitation.workspace is None:
        raise LinkSpent
    return invitation.workspace


def join(token: str, **account: Unpack[NewAccount]) -> User:
    invitation = find_invitation(token)
    return _admit(invitation, inviting_workspace(invitation), account)


def _admit(invitation: Invitation, workspace: Workspace, account: NewAccount) -> User:
    """Spend the link on a new member. Of two people who use it at once, one deletes it."""
    user = User(**account)
    user.set_password(account["password"])
    with transaction.atomic():
        if not Invitation.objects.filter(id=invitation.id).delete()[0]:
            raise LinkSpent
        try:
            user.save()
        except IntegrityError:
            raise InvalidInput.of("email", _("This email already has an account. Sign in, or use another.")) from None
        Membership.objects.create(workspace=workspace, user=user, role=invitation.role)
    return user


def _usable() -> QuerySet[Invitation]:
    return Invitation.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))


def setup_path() -> str | None:
    """The same path until it is used, and None while there is nothing to claim."""
    if _unclaimed() is None:
        return None
    return (Invitation.objects.filter(workspace=None).first() or Invitation.objects.create(role=MemberRole.ADMIN)).path


def workspace_to_claim(token: str) -> Workspace:
    workspace = _unclaimed()
    if find_invitation(token).workspace_id or workspace is None:
        raise LinkSpent
    return workspace


def claim(token: str, *, workspace: str, **account: Unpack[NewAccount]) -> User:
    claimed = workspace_to_claim(token)
    claimed.name = workspace
    with transaction.atomic():
        try:
            claimed.save()
        except IntegrityError:
            raise InvalidInput.of("workspace", _("Another workspace has this name.")) from None
        return _admit(find_invitation(token), claimed, account)


def _unclaimed() -> Workspace | None:
    """The oldest workspace with no member, or an unsaved one when there is none at all."""
    if not Workspace.objects.exists():
        return Workspace()
    return Workspace.objects.filter(memberships=None).order_by("id").first()
