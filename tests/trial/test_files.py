import dataclasses
import tomllib

import pytest
from django.conf import settings

from raiz.trial import files
from raiz.trial.problems import CannotServe, TrialProblem
from tests.trial.conftest import WEIGHTS


def problem_of(model):
    with pytest.raises(CannotServe) as raised:
        list(model.download())
    assert not model.path.exists()
    return raised.value.problem


def test_a_download_reports_its_progress_and_leaves_the_file(hub):
    progress = list(files.DEFAULT_MODEL.download())
    assert (progress[0], progress[-1]) == (1000, len(WEIGHTS))
    assert files.DEFAULT_MODEL.path.read_bytes() == WEIGHTS


@pytest.mark.parametrize(("resumes", "starts"), [(True, [0, 3000]), (False, [0, 0])])
def test_a_broken_download_goes_on_from_where_it_was_if_the_server_can(hub, resumes, starts):
    hub.cuts_at, hub.resumes = 3000, resumes
    assert problem_of(files.DEFAULT_MODEL) == TrialProblem.DOWNLOAD
    hub.cuts_at = None
    list(files.DEFAULT_MODEL.download())
    assert hub.starts == starts
    assert files.DEFAULT_MODEL.path.read_bytes() == WEIGHTS


@pytest.mark.parametrize("body", [WEIGHTS[::-1], WEIGHTS * 2, b"<html>Sign in to the Wi-Fi</html>"])
def test_another_file_than_the_one_named_is_thrown_away(hub, body):
    hub.body = body
    assert problem_of(files.DEFAULT_MODEL) == TrialProblem.DAMAGED
    assert not list(files.folder().glob("*.part"))


def test_a_refusal_is_told_with_its_status(hub):
    hub.refusal = 403
    with pytest.raises(CannotServe, match="HTTP 403"):
        list(files.DEFAULT_MODEL.download())


def test_nothing_is_fetched_that_would_not_fit_on_the_disk(hub):
    assert problem_of(dataclasses.replace(files.DEFAULT_MODEL, size=10**18)) == TrialProblem.DISK
    assert hub.starts == []


def test_a_failed_install_leaves_no_library_behind(monkeypatch):
    monkeypatch.setattr(files, "LLAMA_CPP", "xllamacpp==0")
    monkeypatch.setattr("sys.executable", "false")
    with pytest.raises(CannotServe, match=r"raiz\[local\]"):
        files.install_llama_cpp()
    assert not files.library_folder().exists()


def test_one_click_installs_the_version_that_the_extra_names():
    project = tomllib.loads((settings.ASSETS_DIR / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["optional-dependencies"]["local"] == [files.LLAMA_CPP]
