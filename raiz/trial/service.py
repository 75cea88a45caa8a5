"""The service that installs, downloads and serves the trial model.

The supervisor starts it when a model is chosen, stops it when the choice changes, and starts it again if it ends.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import psutil
from django import db
from django.conf import settings

from raiz.jobs.supervisor import Service, stop_with_parent
from raiz.trial import files
from raiz.trial.models import Stage, TrialModel, free_port, trial_is_offered
from raiz.trial.problems import CannotServe, TrialProblem

logger = logging.getLogger(__name__)

POLL = 1.0
MOST_THREADS = 8
SERVER = Path(__file__).with_name("llama_server.py")


def trial_model() -> Service:
    return Service("trial model", _run, wanted=_chosen_id)


def _chosen_id() -> int | None:
    return TrialModel.objects.values_list("pk", flat=True).last() if trial_is_offered() else None


def _run() -> None:
    stop_with_parent()
    if (trial := TrialModel.objects.last()) is None:
        return
    try:
        _prepare(trial)
        _serve(trial)
    except CannotServe as error:
        logger.warning("The trial model did not start. %s", error)
        _report(trial, Stage.FAILED, problem=error.problem, problem_detail=error.detail)
        signal.pause()  # Trying again is up to the admin.


def _prepare(trial: TrialModel) -> None:
    if not files.has_llama_cpp():
        _report(trial, Stage.INSTALLING)
        files.install_llama_cpp()
    if not (trial.file or trial.path.exists()):
        _report(trial, Stage.DOWNLOADING)
        reported_at = 0.0
        for downloaded in files.DEFAULT_MODEL.download():
            if time.monotonic() - reported_at > POLL:
                _report(trial, Stage.DOWNLOADING, downloaded=downloaded)
                reported_at = time.monotonic()
    files.check_gguf(trial.path)


def _serve(trial: TrialModel) -> None:
    """Returns if llama.cpp dies."""
    port = free_port(trial.port)  # The same one if possible: a run that is under way keeps calling it.
    log_path = files.folder() / "llama.log"
    _report(trial, Stage.LOADING, port=port)
    order = {"file": str(trial.path), "name": trial.name, "port": port, "key": trial.key, "threads": _threads()}
    environment = os.environ | {"PYTHONPATH": str(files.library_folder())}
    command = [sys.executable, "-P", str(SERVER)]
    with (
        log_path.open("w") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment, text=True) as server,
    ):
        print(json.dumps(order), file=server.stdin, flush=True)  # Arguments would show the key to `ps`.
        while not _answers(port):
            if server.poll() is not None:
                raise CannotServe(TrialProblem.LOAD, log_path)
            time.sleep(POLL)
        _report(trial, Stage.READY)
        db.connections.close_all()
        server.wait()


def _report(trial: TrialModel, stage: Stage, **fields: object) -> None:
    TrialModel.objects.filter(pk=trial.pk).update(stage=stage, **fields)


def _threads() -> dict[str, int]:
    """Writing nearly stops with more threads than free cores, so it leaves one for Raíz. Reading a prompt does not."""
    cores = psutil.cpu_count(logical=False) or 1
    usable = {"reading": cores, "writing": max(1, cores - 1)}
    return {work: settings.RAIZ_LOCAL_THREADS or min(MOST_THREADS, count) for work, count in usable.items()}


def _answers(port: int) -> bool:
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx2.HTTPError:
        return False
