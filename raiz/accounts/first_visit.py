"""The link that `start` prints. Only someone who can read the server's output can become the first admin."""

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from raiz.accounts.invitations import LinkSpent, admit, find_invitation
from raiz.accounts.models import Invitation
from raiz.accounts.serializers import AccountInput
from raiz.common.errors import InvalidInput
from raiz.web.serializers import Name, validated
from raiz.workspaces.models import Role, User, Workspace


class SetupInput(AccountInput):
    workspace = Name()


def setup_path() -> str | None:
    """The same path until it is used, and None while there is nothing to claim."""
    if _unclaimed() is None:
        return None
    return (Invitation.objects.filter(workspace=None).first() or Invitation.objects.create(role=Role.ADMIN)).path


def workspace_to_claim(token: str) -> Workspace:
    workspace = _unclaimed()
    if find_invitation(token).workspace_id or workspace is None:
        raise LinkSpent
    return workspace


def claim(token: str, data: object) -> User:
    workspace = workspace_to_claim(token)
    account = validated(SetupInput, data)
    workspace.name = account.pop("workspace")
    with transaction.atomic():
        try:
            workspace.save()
        except IntegrityError:
            raise InvalidInput.of("workspace", _("Another workspace has this name.")) from None
        return admit(find_invitation(token), workspace, account)


def _unclaimed() -> Workspace | None:
    """The oldest workspace with no member, or an unsaved one when there is none at all."""
    if not Workspace.objects.exists():
        return Workspace()
    return Workspace.objects.filter(memberships=None).order_by("id").first()
