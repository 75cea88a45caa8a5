"""The web server, as a service of the supervisor."""

import socket

import uvicorn
from django.conf import settings

from raiz.conversations.operations.turns import longest_turn
from raiz.jobs.supervisor import Service, stop_with_parent

# Longer than a proxy keeps an idle connection (Caddy: 120 s). Otherwise it may send a webhook down one that is closing.
KEEP_ALIVE = 130


def web(host: str, port: int) -> Service:
    """Raises OSError at once if the address cannot be listened on."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    socket.create_server((host, port), family=family).close()
    grace = longest_turn(settings.RAIZ_TURN_TIMEOUT)  # A request may be taking a turn.
    # No access log: a search puts patients' words in the address.
    config = uvicorn.Config(
        "raiz.asgi:application",
        host,
        port,
        log_config=None,
        access_log=False,
        ws="none",
        timeout_keep_alive=KEEP_ALIVE,
        timeout_graceful_shutdown=int(grace),
    )

    def serve() -> None:
        stop_with_parent()
        uvicorn.Server(config).run()

    return Service("web server", serve, grace=grace)
