from urllib.parse import urlsplit

import pytest

from raiz.common.errors import Forbidden, InvalidState
from raiz.trial.models import Stage, TrialModel
from raiz.trial.operations import start_trial, stop_trial
from raiz.workspaces.operations.connections import ConnectionForm, add_connection
from raiz.workspaces.providers import lineup_of
from tests.factories import make_evaluation, make_kept_case, make_replay


@pytest.fixture
def switch_to_trial(model, settings):
    """From then on, the scripted model plays the trial model."""

    def switch():
        settings.OPENAI_BASE_URL = settings.OPENAI_API_KEY = ""
        TrialModel.objects.create(stage=Stage.READY, port=urlsplit(model.url).port)

    return switch


@pytest.mark.parametrize("operation", [start_trial, stop_trial])
def test_only_an_admin_starts_or_stops_it(editor, operation):
    with pytest.raises(Forbidden):
        operation(editor)


def test_a_second_click_does_not_start_the_download_over(admin):
    start_trial(admin)
    first = TrialModel.objects.get()
    start_trial(admin)
    assert TrialModel.objects.get() == first


def test_a_server_that_has_a_model_neither_offers_nor_uses_it(admin, model, client):
    TrialModel.objects.create(stage=Stage.READY)
    assert not lineup_of(admin.workspace.id).is_trial
    client.force_login(admin.user)
    assert 'id="trial-model"' not in client.get("/settings/model").text
    with pytest.raises(InvalidState):
        start_trial(admin)


def test_a_workspace_s_own_connection_comes_first(admin, switch_to_trial):
    switch_to_trial()
    add_connection(admin, ConnectionForm(api_key="sk-own"), for_every_role=True)
    assert not lineup_of(admin.workspace.id).is_trial


def test_the_first_screen_says_the_size_and_then_follows_the_download(admin, client):
    client.force_login(admin.user)
    assert "2,5 GB" in client.get("/").text
    assert "hx-trigger" in client.post("/trial-model/start").text
    TrialModel.objects.update(stage=Stage.DOWNLOADING, downloaded=10**9)
    assert 'value="40"' in client.get("/trial-model").text
    TrialModel.objects.update(stage=Stage.READY)
    assert "hx-trigger" not in client.get("/trial-model").text


def test_a_run_says_that_the_trial_model_judged_it_even_after_it_is_stopped(admin, agent, api, switch_to_trial):
    make_kept_case(admin, agent)
    before = make_replay(admin, agent)
    switch_to_trial()
    replay, evaluation = make_replay(admin, agent), make_evaluation(admin, agent)
    stop_trial(admin)
    assert api.get(f"/v1/raiz/eval-runs/{before.id}").json()["trialModel"] is False
    assert api.get(f"/v1/raiz/eval-runs/{replay.id}").json()["trialModel"] is True
    assert api.get(f"/v1/raiz/evaluations/{evaluation.id}").json()["trialModel"] is True


def test_a_run_that_the_trial_model_takes_over_says_so_too(work, admin, agent, switch_to_trial):
    make_kept_case(admin, agent)
    run = make_replay(admin, agent)
    switch_to_trial()
    assert work(run).trial_model
