from django.db import transaction
from django.utils.translation import gettext as _

from raiz.accounts.models import Invitation
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState
from raiz.common.lookups import found
from raiz.workspaces.models import MemberRole, Membership, Workspace


@needs(Scope.READ_AGENTS)
def list_members(actor: Actor) -> list[Membership]:
    return list(actor.workspace.memberships.select_related("user").order_by("id"))


@needs(Scope.ADMIN)
def get_member(actor: Actor, member_id: str) -> Membership:
    return found(actor.workspace.memberships.select_related("user"), member_id)


@needs(Scope.ADMIN)
def change_role(actor: Actor, member_id: str, *, role: str) -> None:
    with transaction.atomic():
        member = get_member(actor, member_id)
        if role != MemberRole.ADMIN:
            _keep_another_admin(member)
            # With a link of their own making, they could come back as an admin.
            Invitation.objects.filter(created_by=member.user).delete()
        member.role = role
        member.save(update_fields=["role"])


@needs(Scope.ADMIN)
def remove_member(actor: Actor, member_id: str) -> None:
    """Delete the account, which ends its sessions and invitations. Its work and API keys stay with the workspace."""
    with transaction.atomic():
        member = get_member(actor, member_id)
        _keep_another_admin(member)
        member.user.delete()


def _keep_another_admin(member: Membership) -> None:
    # Under the workspace's lock, so that two admins cannot remove each other at once.
    workspace = Workspace.objects.select_for_update().get(id=member.workspace_id)
    if not workspace.memberships.filter(role=MemberRole.ADMIN).exclude(id=member.id).exists():
        raise InvalidState(_("A workspace needs an admin. Make someone else an admin first."))
