"""Settings are read once, so they are tried in a process of their own."""

import os
import subprocess
import sys

import pytest
from django.conf import settings

from raiz.server.environment import public_url

ASK = """
from django.conf import settings
from django.core.management import call_command
from django.test import Client

call_command("check", deploy=True, fail_level="WARNING")
inside = Client(headers={"host": "127.0.0.1:8000"})
proxied = Client(headers={"host": "raiz.example.com", "x-forwarded-proto": "https"})
print(inside.get("/healthz").json())
print(inside.get("/sign-in")["Location"])
print(proxied.get("/v1/nothing")["Strict-Transport-Security"])
print(proxied.get("/static/css/raiz.css")["Content-Type"])
print(settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS, settings.DEFAULT_FROM_EMAIL)
"""


@pytest.mark.slow
def test_an_https_address_passes_the_deployment_checks_and_health_stays_on_http(tmp_path):
    environment = {
        "PATH": os.environ["PATH"],
        "RAIZ_PUBLIC_URL": "https://raiz.example.com",
        "EMAIL_URL": "smtp+tls://raiz:secret@mail.example.com:587",
    }
    command = [sys.executable, settings.ASSETS_DIR / "manage.py", "shell", "--verbosity=0", "--command", ASK]
    answer = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert answer.stdout.splitlines() == [
        "System check identified no issues (1 silenced).",
        "{'status': 'no database'}",
        "https://raiz.example.com/sign-in",
        "max-age=15552000; includeSubDomains",
        'text/css; charset="utf-8"',
        "mail.example.com 587 True raiz@raiz.example.com",
    ], answer.stderr


@pytest.mark.parametrize("given", ["raiz.example.com", "https://example.com/raiz", "https://", "ftp://example.com"])
def test_a_public_url_that_cannot_work_is_refused(given):
    with pytest.raises(SystemExit, match="RAIZ_PUBLIC_URL"):
        public_url(given)


def test_a_public_url_is_written_as_browsers_send_it():
    assert public_url(" HTTPS://Raiz.Example.com:8443/") == "https://raiz.example.com:8443"
