import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from raiz.accounts.models import Invitation
from raiz.accounts.operations.invitations import LinkSpent, invite, join, list_invitations, revoke_invitation
from raiz.accounts.operations.members import change_role, remove_member
from raiz.common.errors import InvalidState, NotFound
from raiz.workspaces.authentication import actor_for_header
from raiz.workspaces.operations.credentials import create_key, find_key

ACCOUNT = {"name": "Luz", "email": "luz@example.com", "password": "raíces profundas"}


def id_of(actor):
    return actor.user.membership.id


def test_an_invitation_makes_one_member_with_its_role(admin):
    token = invite(admin, role="viewer").token
    member = join(token, **ACCOUNT).membership
    assert (member.workspace, member.role) == (admin.workspace, "viewer")
    with pytest.raises(LinkSpent):
        join(token, **ACCOUNT | {"email": "otra@example.com"})


def test_an_invited_person_cannot_choose_their_role(client, admin):
    refused = client.post(invite(admin, role="viewer").path, ACCOUNT | {"role": "admin"})
    assert list(refused.context["form"].errors) == ["role"]


def test_a_taken_email_is_refused_and_the_link_still_works(client, admin):
    invitation = invite(admin, role="editor")
    refused = client.post(invitation.path, ACCOUNT | {"email": admin.user.email.upper()})
    assert list(refused.context["form"].errors) == ["email"]
    assert list_invitations(admin) == [invitation]


def test_an_expired_or_revoked_invitation_is_refused(admin):
    expired, revoked = invite(admin, role="editor"), invite(admin, role="editor")
    Invitation.objects.filter(id=expired.id).update(expires_at=timezone.now())
    revoke_invitation(admin, revoked.id)
    for invitation in (expired, revoked):
        with pytest.raises(LinkSpent):
            join(invitation.token, **ACCOUNT)


def test_the_last_admin_can_be_neither_removed_nor_demoted(admin, editor):
    with pytest.raises(InvalidState):
        remove_member(admin, id_of(admin))
    with pytest.raises(InvalidState):
        change_role(admin, id_of(admin), role="editor")


def test_a_demoted_admin_loses_the_links_that_they_made(admin, editor):
    way_back = invite(admin, role="admin")
    change_role(admin, id_of(editor), role="admin")
    change_role(admin, id_of(admin), role="viewer")
    with pytest.raises(LinkSpent):
        join(way_back.token, **ACCOUNT)


def test_a_removed_member_is_signed_out_and_their_key_stays(browser_of, admin, editor):
    client = browser_of(admin)
    _, token = create_key(admin, name="CI", scopes=["raiz:agents:read"])
    change_role(admin, id_of(editor), role="admin")
    remove_member(admin, id_of(admin))
    assert client.get("/").status_code == 302
    assert find_key(token)


def test_an_admin_cannot_touch_another_workspaces_member(admin, outsider):
    with pytest.raises(NotFound):
        remove_member(admin, id_of(outsider))


def test_the_list_of_keys_says_who_made_each_and_when_it_was_used(browser_of, admin, editor):
    key, token = create_key(admin, name="CI", scopes=["raiz:agents:read"])
    change_role(admin, id_of(editor), role="admin")
    remove_member(admin, id_of(admin))
    actor_for_header(f"Bearer {token}")
    with CaptureQueriesContext(connection) as again:
        actor_for_header(f"Bearer {token}")
    assert [query["sql"].split()[0] for query in again] == ["SELECT"]
    key.refresh_from_db()
    editor.user.language = "en"
    editor.user.save()
    page = browser_of(editor).get("/settings/keys").text
    assert key.last_used_at and "Made by Admin, who is no longer a member" in page and "Last used" in page
