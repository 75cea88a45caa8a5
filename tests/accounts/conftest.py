import pytest
from django.test import Client


@pytest.fixture
def browser_of(db):
    """An HTTP client signed in as a member."""

    def browser_of(actor):
        client = Client()
        client.force_login(actor.user)
        return client

    return browser_of
