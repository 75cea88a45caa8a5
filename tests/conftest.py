"""`admin`, `editor` and `viewer` act in one workspace; `outsider` is an admin of another."""

import gc
import threading

import pytest
from django import db as django_db
from django.contrib.contenttypes.management import create_contenttypes
from django.core.cache import cache
from django.db.models.signals import post_migrate
from django.utils import translation
from django.utils.module_loading import import_string
from django_q.models import OrmQ
from django_q.signing import SignedPackage
from rest_framework.test import APIClient

from raiz.common.access import KEY_SCOPES
from raiz.workspaces.models import Workspace
from raiz.workspaces.operations.credentials import create_key
from tests.database import django_db_keepdb, django_db_setup, migrated_copy  # noqa: F401
from tests.factories import make_agent, make_member
from tests.scripted_model import ScriptedModel

# Django makes these rows again whenever a test empties the database. Raíz reads neither.
post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
post_migrate.disconnect(create_contenttypes)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A browser and a run each need a database that really commits. The rest are fast, unless they say otherwise."""
    for item in items:
        mark = item.get_closest_marker("django_db")
        commits = "transactional_db" in item.fixturenames or (mark and mark.kwargs.get("transaction"))
        if not (commits or "live_server" in item.fixturenames or item.get_closest_marker("slow")):
            item.add_marker(pytest.mark.fast)


def pytest_collection_finish():
    gc.freeze()  # All that is imported stays to the end, so the collector need not look at it again.


@pytest.fixture(autouse=True)
def _fresh_process_state():
    cache.clear()
    translation.deactivate()


@pytest.fixture
def workspace(db):
    return Workspace.objects.create(name="Clínica")


@pytest.fixture
def admin(workspace):
    return make_member(workspace, "admin")


@pytest.fixture
def editor(workspace):
    return make_member(workspace, "editor")


@pytest.fixture
def viewer(workspace):
    return make_member(workspace, "viewer")


@pytest.fixture
def outsider(db):
    return make_member(Workspace.objects.create(name="Otra clínica"), "admin")


@pytest.fixture
def agent(editor):
    return make_agent(editor)


@pytest.fixture
def api(admin):
    """A client with a key that has every scope. Bodies are sent as JSON."""
    _, token = create_key(admin, name="Pruebas", scopes=[scope.value for scope in KEY_SCOPES])
    client = APIClient(HTTP_AUTHORIZATION=f"Bearer {token}")
    client.default_format = "json"
    return client


@pytest.fixture
def model(settings, monkeypatch):
    """Connects a scripted model, whose names are `agent`, `judge` and `customer`."""
    scripted = ScriptedModel()
    settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY = scripted.url, "test-key"
    settings.RAIZ_MODEL, settings.RAIZ_JUDGE_MODEL, settings.RAIZ_CUSTOMER_MODEL = "agent", "judge", "customer"
    monkeypatch.setattr("raiz.llm.client.FIRST_WAIT", 0.001)
    monkeypatch.setattr("evals.runs.engine.session.TICK", 0.02)
    yield scripted
    scripted.stop()


def run_queued_tasks():
    while queued := OrmQ.objects.order_by("id").first():
        task = SignedPackage.loads(queued.payload)
        queued.delete()
        function = import_string(task["func"]) if isinstance(task["func"], str) else task["func"]
        function(*task["args"], **task["kwargs"])


@pytest.fixture
def work(transactional_db):
    """`work()` does all that is queued for django-q2, here and now. `work(run)` also returns the run, read again."""

    def work_through(run=None):
        run_queued_tasks()
        return run and type(run).objects.get(pk=run.id)

    return work_through


@pytest.fixture
def background_worker(transactional_db):
    """Does queued work in a thread, for tests that watch a run as it goes."""
    stopping = threading.Event()

    def keep_working():
        while not stopping.wait(0.05):
            run_queued_tasks()
        django_db.connections.close_all()

    thread = threading.Thread(target=keep_working, daemon=True)
    thread.start()
    yield
    stopping.set()
    thread.join(30)
