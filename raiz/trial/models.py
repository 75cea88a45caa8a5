import secrets
import socket
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from raiz.llm.provider import Provider
from raiz.trial import files

TURN_TIMEOUT = 600  # A CPU may take minutes to read a long prompt.
MAX_REPLY_TOKENS = 400  # Several times a long reply. A small model that repeats itself would go on for ten minutes.


class Stage(models.TextChoices):
    WAITING = "waiting", _("Getting ready")
    INSTALLING = "installing", _("Installing llama.cpp")
    DOWNLOADING = "downloading", _("Downloading")
    LOADING = "loading", _("Loading")
    READY = "ready", _("Ready to use")
    FAILED = "failed", _("Could not start")


def new_key() -> str:
    return secrets.token_urlsafe()


def free_port(preferred: int = 0) -> int:
    try:
        listener = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        return int(listener.getsockname()[1])


class TrialModel(models.Model):
    """The model that `start` should serve, and how far that has got. Choosing again replaces the row."""

    file = models.TextField(blank=True)  # The user's own; empty for the default model.
    stage = models.CharField(max_length=11, choices=Stage, default=Stage.WAITING)
    downloaded = models.PositiveBigIntegerField(default=0)
    problem = models.CharField(max_length=20, blank=True)
    problem_detail = models.TextField(blank=True)
    port = models.PositiveIntegerField(default=free_port)
    key = models.CharField(max_length=64, default=new_key)  # Keeps web pages and other local users off that port.

    @property
    def path(self) -> Path:
        return Path(self.file) if self.file else files.DEFAULT_MODEL.path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def is_starting(self) -> bool:
        return self.stage not in (Stage.READY, Stage.FAILED)


def trial_is_offered() -> bool:
    """The trial model stands in only on a server that was given no model."""
    return not (settings.OPENAI_API_KEY or settings.OPENAI_BASE_URL)


def trial_provider() -> Provider | None:
    # Calls are retried for longer than loading takes, so a run outlives a restart.
    trial = trial_is_offered() and TrialModel.objects.filter(stage__in=[Stage.LOADING, Stage.READY]).last()
    if not trial:
        return None
    return Provider(
        base_url=f"http://127.0.0.1:{trial.port}/v1",
        api_key=trial.key,
        model=trial.name,
        max_concurrency=1,
        turn_timeout=max(TURN_TIMEOUT, settings.RAIZ_TURN_TIMEOUT),
        max_reply_tokens=MAX_REPLY_TOKENS,
        is_trial=True,
    )
