import pytest
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from raiz.accounts.models import PasswordAttempt
from raiz.accounts.operations import passwords
from raiz.common.errors import InvalidInput, NotFound, RateLimited
from raiz.workspaces.models import Membership

PASSWORD = "raíces profundas"


@pytest.fixture
def email(editor):
    editor.user.set_password(PASSWORD)
    editor.user.save()
    return editor.user.email


def identify(email, password=PASSWORD, address="192.0.2.1"):
    return passwords.identify(email=email, password=password, address=address)


def guess(email, **where):
    with pytest.raises(InvalidInput) as refusal:
        identify(email, "wrong", **where)
    return refusal.value.details


def lock_out(email):
    for _ in range(passwords.TRIES_PER_ACCOUNT):
        guess(email)
    with pytest.raises(RateLimited):
        identify(email)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/settings", "/settings"), ("https://example.com/", "/"), ("//example.com", "/"), ("/a\nb", "/"), ("", "/")],
)
def test_signing_in_leads_only_to_a_page_of_ours(client, email, wanted, reached):
    credentials = {"email": email.upper(), "password": PASSWORD}
    assert client.post("/sign-in", credentials, query_params={"next": wanted}).url == reached


def test_an_unknown_email_is_refused_like_a_wrong_password(email):
    assert guess("nadie@example.com") == guess(email)


def test_guessing_locks_the_account_from_every_address_until_the_window_passes(email, editor):
    for number in range(passwords.TRIES_PER_ACCOUNT):
        guess(email, address=f"192.0.2.{number}")
    with pytest.raises(RateLimited):
        identify(email, address="192.0.2.200")
    PasswordAttempt.objects.update(at=F("at") - passwords.WINDOW)
    assert identify(email) == editor.user


def test_guessing_at_many_accounts_locks_only_that_address(email, editor):
    for number in range(passwords.TRIES_PER_ADDRESS):
        guess(f"{number}@example.com")
    with pytest.raises(RateLimited):
        identify(email)
    assert identify(email, address="192.0.2.2") == editor.user


def test_signing_out_ends_the_session(browser_of, editor):
    client = browser_of(editor)
    client.post("/sign-out")
    assert client.get("/settings").url == "/sign-in?next=/settings"


def test_changing_the_password_needs_the_current_one_and_signs_other_devices_out(browser_of, editor, email):
    here, elsewhere = browser_of(editor), browser_of(editor)
    refused = here.post("/settings/password", {"current": "wrong", "password": "otra clave larga"})
    assert list(refused.context["form"].errors) == ["current"]
    here.post("/settings/password", {"current": PASSWORD, "password": "otra clave larga"})
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)
    assert identify(email, "otra clave larga") == editor.user


def test_an_admins_link_resets_a_password_once_and_lifts_the_lock_out(admin, editor, email):
    lock_out(email)
    path = passwords.reset_path(admin, editor.user.membership.id)
    assert Client().post(path, {"password": "otra clave larga"}).url == "/"
    assert identify(email, "otra clave larga") == editor.user
    assert Client().get(path).status_code == 410


def test_a_reset_link_ends_with_its_makers_role(admin, editor):
    path = passwords.reset_path(admin, editor.user.membership.id)
    assert Client().get(path).status_code == 200
    Membership.objects.filter(user=admin.user).update(role="viewer")
    assert Client().get(path).status_code != 200


def test_an_admin_cannot_reset_a_password_in_another_workspace(admin, outsider):
    with pytest.raises(NotFound):
        passwords.reset_path(admin, outsider.user.membership.id)


def test_the_operator_resets_a_password_from_the_terminal(monkeypatch, editor):
    lock_out(editor.user.email)
    monkeypatch.setattr("getpass.getpass", lambda prompt: "otra clave larga")
    call_command("changepassword", editor.user.email)
    assert identify(editor.user.email, "otra clave larga") == editor.user
