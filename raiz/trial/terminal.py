"""`start --local-model`: the slow steps are taken in the terminal, where they can be watched and interrupted."""

from pathlib import Path

import click
from django.conf import settings
from django.core.management.base import CommandError

from raiz.trial import files
from raiz.trial.models import Stage, TrialModel
from raiz.trial.operations import choose
from raiz.trial.problems import CannotServe


def use_local_model(file: str) -> None:
    """An empty `file` means the default model."""
    # Not resolved: a chat template is looked for beside the name that was given, which may be a link.
    wanted = TrialModel(file=file and str(Path(file).expanduser().absolute()))
    try:
        if not (wanted.file or wanted.path.exists()):
            _download(files.DEFAULT_MODEL)
        files.check_gguf(wanted.path)
        if not files.has_llama_cpp():
            click.echo(f"Installing llama.cpp ({files.LLAMA_CPP}) in {files.folder()}.")
            files.install_llama_cpp()
    except CannotServe as error:
        raise CommandError(error) from None
    except KeyboardInterrupt:
        raise CommandError("Stopped. The same command goes on from here.") from None
    choose(wanted.file, Stage.LOADING)  # So that a run which resumes at once already finds a model.
    settings.OPENAI_API_KEY = settings.OPENAI_BASE_URL = ""  # The option was given last, so it wins.
    click.echo(f"The trial model is {wanted.name}. It is slow, and its verdicts are only a rough guide.")


def _download(model: files.PublishedModel) -> None:
    click.echo(f"Downloading {model.title} ({model.gigabytes} GB, {model.licence}) to {model.path}. Ctrl-C stops it.")
    with click.progressbar(length=model.size) as bar:
        for downloaded in model.download():
            bar.update(downloaded - bar.pos)
