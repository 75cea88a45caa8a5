import pytest
from django.core.management import CommandError, call_command

from raiz.workspaces.models import Secret
from raiz.workspaces.operations.connections import ConnectionForm, add_connection, get_connection
from raiz.workspaces.operations.credentials import set_secret


@pytest.fixture(autouse=True)
def _stored_under_the_old_key(admin, settings):
    settings.SECRET_KEY = "old"
    set_secret(admin, "AGENDA", value="contraseña", host="agenda.example.com")
    add_connection(admin, ConnectionForm(api_key="sk-own"))
    settings.SECRET_KEY = "new"


def test_after_reencrypting_the_old_key_can_be_dropped(admin, settings, capsys):
    settings.SECRET_KEY_FALLBACKS = ["old"]
    call_command("reencrypt")
    settings.SECRET_KEY_FALLBACKS = []
    assert "current key: 2." in capsys.readouterr().out
    assert (Secret.objects.get().value, get_connection(admin, "openai").api_key) == ("contraseña", "sk-own")


def test_forgetting_to_give_the_old_key_loses_nothing(settings):
    with pytest.raises(CommandError, match="left as they were: 2"):
        call_command("reencrypt")
    settings.SECRET_KEY_FALLBACKS = ["old"]
    assert Secret.objects.get().value == "contraseña"
