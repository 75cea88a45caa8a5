import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evals.runs.engine.queue import claim
from evals.runs.panel.operations.status import get_status
from raiz.conversations.operations.turns import TurnFailed, reply
from raiz.jobs import clusters
from raiz.jobs.models import SILENT_FOR, Cluster, ProviderFault
from raiz.jobs.provider_watch import KEPT_FOR, forget_old_faults
from raiz.workspaces.models import ModelConnection
from tests.edge import call
from tests.factories import contact, make_agent, make_conversation, make_evaluation, make_written_case
from tests.scripted_model import Raw


@pytest.fixture
def show(client, admin):
    client.force_login(admin.user)
    return lambda: client.get("/settings/status").text


def test_only_an_admin_sees_it(client, editor):
    client.force_login(editor.user)
    assert client.get("/settings/status").status_code == 403


def test_it_says_when_no_worker_runs_or_their_keys_differ(show, client):
    assert 'id="no-workers"' in show()
    clusters.beat()
    assert 'id="no-workers"' not in show() and 'id="keys-differ"' not in show()
    Cluster.objects.create(name="other:1", workers=8, key_fingerprint="another")
    assert 'id="keys-differ"' in show()
    Cluster.objects.update(seen_at=timezone.now() - SILENT_FOR)
    assert 'id="no-workers"' in show() and client.get("/healthz").status_code == 503


def test_a_run_with_no_name_is_called_by_its_kind(show, admin, agent, model):
    make_written_case(admin, agent, checks=[{"says": "cupo"}])
    call("improvements.create", admin, agentId=agent.id, confirmCost=True)
    assert ">Mejora</a>" in show()


def test_it_lists_the_workspaces_runs_and_only_counts_the_others(show, admin, outsider, agent, model):
    clusters.beat()
    held, waiting = make_evaluation(admin, agent), make_evaluation(admin, agent)
    theirs = make_evaluation(outsider, make_agent(outsider))
    claim(held.id)
    status = get_status(admin)
    assert [(run.id, is_held) for run, is_held in status.runs] == [(held.id, True), (waiting.id, False)]
    assert (status.other_runs, status.waiting_tasks, status.clusters[0][1]) == (1, 3, 1)
    assert held.name in show() and theirs.name not in show()


def test_its_queries_do_not_grow_with_the_runs(show, admin, agent, model):
    def queries():
        make_evaluation(admin, agent)
        with CaptureQueriesContext(connection) as made:
            show()
        return len(made)

    assert queries() == queries() == queries()


def test_a_replys_faults_are_shown_for_a_day_to_those_who_share_the_provider(show, admin, outsider, agent, model):
    model.agent = [Raw(429), Raw(429), Raw(400, "Cédula 52987654")]
    with pytest.raises(TurnFailed):
        reply(admin, make_conversation(admin, agent, [contact("Hola")]).id)
    faults = {(fault["code"], fault["calls"], fault["is_retried"]) for fault in get_status(admin).faults}
    assert faults == {("RATE_LIMITED", 2, True), ("MODEL_ERROR", 1, False)}
    assert "52987654" not in show()
    ModelConnection.objects.create(workspace=outsider.workspace, base_url=model.url, api_key="their-key")
    assert get_status(outsider).faults == []
    ProviderFault.objects.update(minute=timezone.now() - KEPT_FOR)
    forget_old_faults()
    assert not ProviderFault.objects.exists()
