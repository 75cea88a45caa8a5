import os
import signal

import httpx2
import psutil
import pytest
from django.core.management import CommandError

from raiz.trial import files, service
from raiz.trial.models import Stage, TrialModel
from raiz.trial.operations import choose, start_trial, stop_trial
from raiz.trial.terminal import use_local_model
from raiz.workspaces.providers import lineup_of
from tests.faults.processes import is_running, wait_for


@pytest.fixture
def serve(transactional_db, monkeypatch):
    """`serve()` does what the supervisor does, and returns once the model is ready or has failed."""
    monkeypatch.setattr(service, "POLL", 0.02)
    trial = service.trial_model()

    def serve():
        trial.follow_wishes()
        wait_for(lambda: trial.revive() or not any(one.is_starting for one in TrialModel.objects.all()))

    yield serve
    trial.stop()


def llama_of(actor):
    url = lineup_of(actor.workspace.id).main.url
    assert url.startswith("http://127.0.0.1:"), (files.folder() / "llama.log").read_text()
    return httpx2.get(url, trust_env=False).json()


def test_one_click_downloads_and_serves_the_default_model(hub, serve, admin, settings):
    settings.RAIZ_LOCAL_THREADS = 3
    start_trial(admin)
    assert not lineup_of(admin.workspace.id).is_configured
    serve()
    provider, llama = lineup_of(admin.workspace.id), llama_of(admin)
    assert (provider.judge, provider.max_concurrency, provider.turn_timeout) == ("Qwen3-4B-Q4_K_M", 1, 600)
    assert (llama["keys"], llama["threads"], llama["template"]) == ([provider.main.api_key], 3, None)


def test_stopping_ends_llama_cpp_and_disconnects_it(serve, admin, gguf):
    choose(str(gguf))
    serve()
    llama = psutil.Process(llama_of(admin)["pid"])
    stop_trial(admin)
    serve()
    assert not is_running(llama)
    assert not lineup_of(admin.workspace.id).is_configured


def test_after_a_crash_it_comes_back_at_the_same_address(serve, admin, gguf):
    choose(str(gguf))
    serve()
    before = lineup_of(admin.workspace.id)
    os.kill(llama_of(admin)["pid"], signal.SIGKILL)
    TrialModel.objects.update(stage=Stage.LOADING)
    serve()
    assert lineup_of(admin.workspace.id) == before
    assert llama_of(admin)["keys"] == [before.main.api_key]


def test_a_template_beside_the_file_replaces_its_own(serve, admin, gguf):
    gguf.with_suffix(".jinja").write_text("{{ messages }}")
    choose(str(gguf))
    serve()
    assert llama_of(admin)["template"] == "{{ messages }}"


def test_a_model_that_cannot_load_says_so_and_can_be_tried_again(serve, admin, gguf):
    gguf.write_bytes(b"GGUF corrupt")
    choose(str(gguf))
    serve()
    assert TrialModel.objects.values_list("stage", "problem").get() == ("failed", "load")
    assert not lineup_of(admin.workspace.id).is_configured
    gguf.write_bytes(b"GGUF mended")
    start_trial(admin)
    serve()
    assert lineup_of(admin.workspace.id).main.model == "mío"


def test_the_option_says_the_size_first_and_wins_over_the_environment(hub, workspace, settings, capsys):
    settings.OPENAI_API_KEY = "sk-unused"
    use_local_model("")
    assert capsys.readouterr().out.startswith("Downloading Qwen3 4B (0.0 GB, Apache-2.0)")
    assert lineup_of(workspace.id).is_trial


@pytest.mark.parametrize("name", ["missing.gguf", "notes.txt", "."])
def test_the_option_refuses_what_is_not_a_gguf_file(db, tmp_path, name):
    (tmp_path / "notes.txt").write_text("hola")
    with pytest.raises(CommandError, match="not a GGUF file"):
        use_local_model(str(tmp_path / name))
    assert not TrialModel.objects.exists()
