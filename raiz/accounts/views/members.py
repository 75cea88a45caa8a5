from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.accounts.operations import invitations, members, passwords
from raiz.accounts.serializers import InvitationInput, RoleInput
from raiz.common.access import Scope
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, go_to, page, show_dialog
from raiz.workspaces.models import MemberRole

CHANGED = "members-changed"


@page
def member_list(request: PageRequest) -> HttpResponse:
    actor = request.actor
    pending = invitations.list_invitations(actor) if actor.is_admin else []
    return render(request, "settings/members.html", {"members": members.list_members(actor), "invitations": pending})


@page
def role(request: PageRequest, member_id: str) -> HttpResponse:
    member = members.get_member(request.actor, member_id)
    form = Form(request, {"role": member.role})
    if form.is_posted:
        with form:
            members.change_role(request.actor, member_id, **form.arguments(RoleInput))
            return go_to(request, reverse("settings:members"), _("The role was changed."))
    return render(request, "settings/_role.html", {"form": form, "member": member})


@require_POST
@page
def remove(request: PageRequest, member_id: str) -> HttpResponse:
    members.remove_member(request.actor, member_id)
    return go_to(request, reverse("settings:members"), _("The member was removed."))


@page
def reset_link(request: PageRequest, member_id: str) -> HttpResponse:
    context = {
        "member": members.get_member(request.actor, member_id),
        "path": passwords.reset_path(request.actor, member_id),
    }
    return render(request, "settings/_reset_link.html", context)


@page
def invite(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.ADMIN)
    form = Form(request, {"role": MemberRole.EDITOR})
    if form.is_posted:
        with form:
            invitation = invitations.invite(request.actor, **form.arguments(InvitationInput))
            return show_dialog(request, "settings/_invitation.html", {"invitation": invitation}, CHANGED)
    return render(request, "settings/_invite.html", {"form": form})


@require_POST
@page
def revoke(request: PageRequest, invitation_id: str) -> HttpResponse:
    invitations.revoke_invitation(request.actor, invitation_id)
    return done(_("The link no longer works."), CHANGED)


@page
def invitation_link(request: PageRequest, invitation_id: str) -> HttpResponse:
    invitation = invitations.get_invitation(request.actor, invitation_id)
    return render(request, "settings/_invitation.html", {"invitation": invitation})
