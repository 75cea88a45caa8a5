import socket
from urllib.parse import urlsplit

import pytest
from django.db import connection

from tests.routes.world import build_world
from tests.whatsapp.conftest import graph  # noqa: F401

WORD = "zafiro"


@pytest.fixture(autouse=True)
def _only_our_own_servers_are_reachable(model, graph, monkeypatch):  # noqa: F811
    """These tests make up input, and no address in it may be called, or even looked up."""
    allowed = {("127.0.0.1", urlsplit(server.url).port) for server in (model, graph)}
    known_hosts = {"127.0.0.1", connection.settings_dict["HOST"] or "127.0.0.1"}
    connect, look_up = socket.socket.connect, socket.getaddrinfo

    def connect_if_allowed(self, address):
        if address not in allowed:
            raise ConnectionRefusedError(address)
        return connect(self, address)

    def look_up_if_known(host, *args, **options):
        if host not in known_hosts:
            raise socket.gaierror(socket.EAI_NONAME, "Unknown host")
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket.socket, "connect", connect_if_allowed)
    monkeypatch.setattr(socket, "getaddrinfo", look_up_if_known)


@pytest.fixture
def world(work, admin, model, settings):
    settings.RAIZ_RATE_LIMIT = 0
    return build_world(admin, model, work, WORD)
