from datetime import timedelta

from django.core import signing
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from raiz.accounts.models import Invitation, link_signer
from raiz.accounts.serializers import AccountInput
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidInput
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.serializers import Input, Name, validated
from raiz.workspaces.models import Membership, Role, User, Workspace

VALID_FOR = timedelta(days=7)


class LinkSpent(DomainError):
    code = "LINK_SPENT"
    status = 410

    def __init__(self) -> None:
        super().__init__(_("This link was already used, or has expired. Sign in, or ask an admin for a new one."))


class InvitationInput(Input):
    role = serializers.ChoiceField(Role.choices)
    note = Name(allow_blank=True, required=False)


@needs(Scope.ADMIN)
def invite(actor: Actor, data: object) -> Invitation:
    fields = validated(InvitationInput, data)
    return actor.workspace.invitations.create(created_by=actor.user, expires_at=timezone.now() + VALID_FOR, **fields)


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


def join(token: str, data: object) -> User:
    invitation = find_invitation(token)
    return admit(invitation, inviting_workspace(invitation), validated(AccountInput, data))


def admit(invitation: Invitation, workspace: Workspace, account: Json) -> User:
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
