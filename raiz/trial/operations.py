"""The trial model belongs to the machine, so every workspace that has no connection of its own shares it."""

from django.db import transaction
from django.utils.translation import gettext as _

from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState
from raiz.trial.models import Stage, TrialModel, trial_is_offered


@transaction.atomic
def choose(file: str, stage: Stage = Stage.WAITING) -> None:
    TrialModel.objects.all().delete()
    TrialModel.objects.create(file=file, stage=stage)


@needs(Scope.ADMIN)
def get_trial(actor: Actor) -> TrialModel | None:
    return TrialModel.objects.last()


@needs(Scope.ADMIN)
def start_trial(actor: Actor) -> None:
    """Start the default model, or try again one that failed. Only the command line may name a file."""
    if not trial_is_offered():
        raise InvalidState(_("This server already has a model, so it runs no trial model."))
    trial = get_trial(actor)
    if trial is None or trial.stage == Stage.FAILED:
        choose(trial.file if trial else "")


@needs(Scope.ADMIN)
def stop_trial(actor: Actor) -> None:
    TrialModel.objects.all().delete()
