"""What 0.1.0 stored still opens, whole. `record.py` says how the files in `0.1.0/` were made."""

import json
import lzma
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection
from django_q.models import Schedule
from rest_framework.test import APIClient

from evals.privacy.models import Policy
from raiz.workspaces.models import Secret, User
from tests.upgrade.record import PASSWORD, SECRET, SECRET_KEY

RELEASE = Path(__file__).with_name("0.1.0")
# What reads otherwise since that release, as patterns for what `losses` says. The changelog gives each reason.
CHANGED = [
    r"\.evalGateStrict: was False, is True",
    r"\.inSimulation: was 'call', is '\(gone\)'",
    r"/draft\.problems: was \[\], is .*every tool needs an address",
    r"/monitors.*\.criteria: was \[\{'key': 'hallucination'\}.*, is \[\{'key': 'hallucination'\}",
    r"/privacy\.maskPersonalData: was False, is True",
]


def recorded(name):
    return lzma.decompress((RELEASE / f"{name}.xz").read_bytes())


def replace_database(tmp_path, dump=b""):
    if connection.vendor == "sqlite":
        (tmp_path / "old.sqlite3").write_bytes(dump)
        connection.ensure_connection()
        with closing(sqlite3.connect(tmp_path / "old.sqlite3")) as old:
            old.backup(connection.connection)
    else:
        connection.cursor().execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {dump.decode()}")
    connection.close()
    ContentType.objects.clear_cache()


def migrate_its_database(tmp_path):
    replace_database(tmp_path, recorded(f"{connection.vendor}-database"))
    call_command("migrate", verbosity=0)
    return connection.vendor


def restore_the_other_databases_backup(tmp_path):
    vendor = "postgresql" if connection.vendor == "sqlite" else "sqlite"
    replace_database(tmp_path)
    call_command("restore", RELEASE / f"{vendor}-backup.zip")
    return vendor


def losses(then, now, place=""):
    """Where `now` no longer says what `then` did. It may say more."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then:
            yield from losses(then[name], now.get(name, "(gone)"), f"{place}.{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for position, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{place}[{position}]")
    elif then != now:
        yield f"{place}: was {then!r:.200}, is {now!r:.200}"


@pytest.mark.parametrize("upgrade", [migrate_its_database, restore_the_other_databases_backup])
def test_what_the_release_stored_opens_whole(upgrade, work, model, settings, client, tmp_path, monkeypatch):
    settings.SECRET_KEY = SECRET_KEY
    monkeypatch.setattr("django_q.conf.Conf.SECRET_KEY", SECRET_KEY)
    vendor = upgrade(tmp_path)
    key, answers = json.loads(recorded(f"{vendor}-answers.json")).values()
    api = APIClient(HTTP_AUTHORIZATION=key)

    read_again = {address: api.get(f"/v1/raiz{address}").json() for address in answers}
    assert [loss for loss in losses(answers, read_again) if not re.search("|".join(CHANGED), loss)] == []
    assert Secret.objects.get().value == SECRET
    # Schedules gave way to due times in the rows themselves. The monitor's was compared above, as `nextCheckAt`.
    assert not Schedule.objects.exists()
    policy = Policy.objects.get()
    assert policy.next_erasure_at.isoformat(" ") in _stored_schedules(vendor)

    assert client.login(username=User.objects.get().email, password=PASSWORD)
    (agent,) = answers["/agents?limit=100"]["data"]
    replays, evaluations = answers["/eval-runs?limit=100"]["data"], answers["/evaluations?limit=100"]["data"]
    pages = [
        *(f"/agents/{agent['id']}{part}" for part in ("", "/cases", "/conversations", "/versions")),
        *(f"/replays/{run['id']}" for run in replays),
        *(f"/evaluations/{run['id']}{part}" for run in evaluations for part in ("", "/map", "/themes")),
    ]
    assert {page: status for page in pages if (status := client.get(page).status_code) != 200} == {}

    # What was unfinished goes on. A backup holds no queue, so there the queued run waits for a sweep.
    unfinished = {run["name"]: run["id"] for run in replays if run["name"] in ("En cola", "Sin clave")}
    assert (
        api.post(f"/v1/raiz/eval-runs/{unfinished['Sin clave']}/resume", {"confirmCost": True}, "json").status_code
        == 200
    )
    work()
    for name in unfinished if upgrade is migrate_its_database else ["Sin clave"]:
        run = api.get(f"/v1/raiz/eval-runs/{unfinished[name]}").json()
        assert (run["status"], run["passed"]) == ("completed", run["total"])


def _stored_schedules(vendor):
    with ZipFile(RELEASE / f"{vendor}-backup.zip") as backup:
        return backup.read("django_q_schedule.jsonl").decode()
