"""The web server, as a service of the supervisor."""

import socket

import uvicorn

from raiz.jobs.supervisor import Service, stop_with_parent


def web(host: str, port: int) -> Service:
    """Raises OSError at once if the address cannot be listened on."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    socket.create_server((host, port), family=family).close()
    # No access log: a search puts patients' words in the address.
    config = uvicorn.Config(
        "raiz.asgi:application", host, port, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=3
    )

    def serve() -> None:
        stop_with_parent()
        uvicorn.Server(config).run()

    return Service("web server", serve)
