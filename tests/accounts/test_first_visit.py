import pytest

from raiz.accounts.operations.invitations import invite, setup_path
from raiz.workspaces.models import Membership, User, Workspace

pytestmark = pytest.mark.django_db

ACCOUNT = {"workspace": "Andina", "name": "Ana", "email": "Ana@Example.com", "password": "raíces profundas"}


def test_the_link_makes_the_first_admin_and_then_stops_working(client):
    path = setup_path()
    assert setup_path() == path
    assert client.post(path, ACCOUNT).url == "/"
    member = Membership.objects.get()
    assert (member.role, member.workspace.name, member.user.email) == ("admin", "Andina", "ana@example.com")
    assert client.get("/").status_code == 200
    assert setup_path() is None
    assert client.post(path, ACCOUNT | {"email": "otra@example.com"}).status_code == 410


def test_the_link_claims_a_workspace_that_has_no_member(client):
    path = setup_path()
    made_by_apikey = Workspace.objects.create(name="ci")
    client.post(path, ACCOUNT)
    assert Membership.objects.get().workspace == made_by_apikey


def test_a_used_link_cannot_claim_a_later_workspace(client):
    used = setup_path()
    client.post(used, ACCOUNT)
    Workspace.objects.create(name="later")
    assert setup_path() not in (None, used)
    assert client.get(used).status_code == 410


def test_a_link_with_a_wrong_signature_is_refused(client):
    assert client.post(setup_path()[:-3], ACCOUNT).status_code == 410
    assert not User.objects.exists()


def test_an_invitation_and_the_first_link_cannot_stand_in_for_each_other(client, admin):
    Workspace.objects.create(name="unclaimed")
    assert client.get(invite(admin, role="viewer").path.replace("join", "setup", 1)).status_code == 410
    assert client.get(setup_path().replace("setup", "join", 1)).status_code == 410


@pytest.mark.parametrize(
    ("field", "value"), [("password", "corta"), ("password", "qwertyuiop"), ("email", "ana"), ("timezone", "../x")]
)
def test_a_refused_form_makes_nothing_and_leaves_the_link_usable(client, field, value):
    path = setup_path()
    assert list(client.post(path, ACCOUNT | {field: value}).context["form"].errors) == [field]
    assert not Workspace.objects.exists()
    assert setup_path() == path
