"""A form holds no rule. It carries what was typed to an operation, and the operation's complaints back."""

from collections.abc import Collection, Mapping
from typing import Any

from django.http import HttpRequest

from raiz.common.errors import DomainError, Forbidden, InvalidInput, NotFound, without_place
from raiz.common.json import Json, storable
from raiz.web.serializers import Input, arguments


class Form:
    """Fields are named as in the API. The field components read the context's `form`.

    form = Form(request, {"name": agent.name})
    if form.is_posted:
        with form:
            rename(request.actor, **form.arguments(NameInput))
            return done(_("Saved"))
    return render(request, "agents/_rename.html", {"form": form})
    """

    def __init__(
        self,
        request: HttpRequest,
        initial: Mapping[str, Any] | None = None,
        *,
        lists: Collection[str] = (),
        flags: Collection[str] = (),
        optional: Collection[str] = (),
    ) -> None:
        """`lists` are groups of checkboxes, `flags` lone ones, and `optional` fields are left out when empty."""
        self.is_posted = request.method == "POST"
        self.is_fresh = not self.is_posted  # For `:autofocus`, which takes a name and no expression.
        self.values: Json = _posted(request, lists, flags) if self.is_posted else dict(initial or {})
        self.data: Json = {name: value for name, value in self.values.items() if value != "" or name not in optional}
        self.errors: dict[str, list[str]] = {}
        self._placed: set[str] = set()

    def __enter__(self) -> None:
        """Keep a refusal to show in the form, unless there should be no form at all."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, DomainError) or isinstance(error, Forbidden | NotFound):
            return False
        self.errors = error.details if isinstance(error, InvalidInput) else {"": [error.message]}
        return True

    def arguments(self, shape: type[Input], **given: object) -> Json:
        """What was typed, with the `given` fields over it, validated as the API does."""
        return arguments(shape, self.data | given)

    def place_problems(self, name: str) -> list[str]:
        self._placed.add(name)
        return [without_place(problem) for problem in self.errors.get(name, [])]

    def unplaced_problems(self) -> list[str]:
        """Those that no field has shown, for the top of the form."""
        unplaced = (problems for name, problems in self.errors.items() if name not in self._placed)
        return [without_place(problem) for problems in unplaced for problem in problems]


def _posted(request: HttpRequest, lists: Collection[str], flags: Collection[str]) -> Json:
    # Browsers send a line break as CRLF, which would change a text's hash though nobody edited it.
    typed = {
        name: [storable(text).replace("\r\n", "\n") for text in texts]
        for name, texts in request.POST.lists()
        if name != "csrfmiddlewaretoken"
    }
    return {
        **{name: texts[-1] for name, texts in typed.items()},
        **{name: typed.get(name, []) for name in lists},
        **{name: name in typed for name in flags},
    }
