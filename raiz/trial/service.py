"""The child of `start` that installs, downloads and serves whichever trial model is chosen."""

import contextlib
import json
import logging
import os
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import psutil
from django.conf import settings

from raiz.server.supervisor import Service, stop_with_parent
from raiz.trial import files
from raiz.trial.models import Stage, TrialModel, free_port
from raiz.trial.problems import CannotServe, Problem

logger = logging.getLogger(__name__)

POLL = 1.0
MOST_THREADS = 8
SERVER = Path(__file__).with_name("llama_server.py")


class Withdrawn(Exception):
    """The model was stopped, or another was chosen."""


def trial_model() -> Service:
    return Service("trial model", _follow_choices)


def _follow_choices() -> None:
    stop_with_parent()
    tried = 0
    while True:
        time.sleep(POLL)
        if trial := TrialModel.objects.filter(pk__gt=tried).last():
            tried = trial.pk
            with contextlib.suppress(Withdrawn):
                run(trial)


def run(trial: TrialModel) -> None:
    """Serve the model until it is withdrawn. If it cannot start, say why and return."""
    try:
        _prepare(trial)
        _serve(trial)
    except CannotServe as error:
        logger.warning("The trial model did not start. %s", error)
        _report(trial, Stage.FAILED, problem=error.problem, problem_detail=error.detail)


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
        try:
            print(json.dumps(order), file=server.stdin, flush=True)  # Arguments would show the key to `ps`.
            while not _answers(port):
                if server.poll() is not None:
                    raise CannotServe(Problem.LOAD, log_path)
                _wait(trial)
            _report(trial, Stage.READY)
            while server.poll() is None:
                _wait(trial)
            sys.exit(1)  # llama.cpp died, so the supervisor starts this service again.
        finally:
            server.kill()


def _report(trial: TrialModel, stage: Stage, **fields: object) -> None:
    if not TrialModel.objects.filter(pk=trial.pk).update(stage=stage, **fields):
        raise Withdrawn


def _wait(trial: TrialModel) -> None:
    time.sleep(POLL)
    if not TrialModel.objects.filter(pk=trial.pk).exists():
        raise Withdrawn


def _threads() -> int:
    """One core is left for Raíz: with more threads than free cores, llama.cpp nearly stops."""
    cores = psutil.cpu_count(logical=False) or 1
    return settings.RAIZ_LOCAL_THREADS or max(1, min(MOST_THREADS, cores - 1))


def _answers(port: int) -> bool:
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx2.HTTPError:
        return False
