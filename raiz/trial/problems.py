from enum import StrEnum

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise


class TrialProblem(StrEnum):
    INSTALL = "install"
    DISK = "disk"
    DOWNLOAD = "download"
    DAMAGED = "damaged"
    FILE = "file"
    LOAD = "load"


ADVICE: dict[str, StrOrPromise] = {
    TrialProblem.INSTALL: _(
        "llama.cpp could not be installed. Check the connection, or install the extra raiz[local]."
    ),
    TrialProblem.DISK: _("The model could not be saved. Free some disk space, and try again."),
    TrialProblem.DOWNLOAD: _("The download stopped. Check the connection and try again: it goes on from where it was."),
    TrialProblem.DAMAGED: _("The file arrived damaged, and was deleted. Try again."),
    TrialProblem.FILE: _("This is not a GGUF file that Raíz can read. Check its path."),
    TrialProblem.LOAD: _(
        "llama.cpp could not load the model. Check that there is enough free memory. Its log says more."
    ),
}


class CannotServe(Exception):
    def __init__(self, problem: TrialProblem, detail: object = "") -> None:
        self.problem, self.detail = problem, str(detail)
        super().__init__(explain(problem, self.detail))


def explain(problem: str, detail: str) -> str:
    return f"{ADVICE[problem]} ({detail})" if detail else str(ADVICE[problem])
