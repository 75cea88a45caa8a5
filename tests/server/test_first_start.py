import pytest
from django.core.management import call_command

from raiz.agents.models import Agent


@pytest.fixture
def start(transactional_db, monkeypatch):
    """Does all that `start` does before it serves, and returns how many agents there are."""
    monkeypatch.setattr("raiz.server.management.commands.start.supervise", lambda *arguments, **options: None)

    def start(*options):
        call_command("start", "--port=0", *options)
        return Agent.objects.count()

    return start


def test_the_example_comes_with_a_first_start_and_stays_deleted(start):
    assert start("--demo-if-new") == 1
    Agent.objects.all().delete()
    assert start("--demo-if-new") == 0


def test_a_plain_start_loads_no_example(start):
    assert start() == 0


@pytest.mark.parametrize("name", ["RAIZ_PUBLIC_URL", "OPENAI_BASE_URL"])
def test_a_server_that_was_set_up_for_real_gets_no_example(start, settings, name):
    setattr(settings, name, "https://example.com")
    assert start("--demo-if-new") == 0
