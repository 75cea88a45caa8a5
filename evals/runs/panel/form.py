"""The form "New evaluation". It holds the fields of every origin, so that changing the origin loses nothing typed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from django.http import HttpResponse
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from evals.runs.costs.estimate import Estimate
from evals.runs.engine.kinds import kinds
from evals.runs.engine.models import Run
from evals.runs.engine.serializers import CAP_FIELDS, cap_of
from raiz.agents.labels import MODELS
from raiz.agents.models import Agent
from raiz.agents.problems import flow_problems
from raiz.common.access import Actor
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.pages import PageRequest
from raiz.workspaces.providers import lineup_of

# By origin and switch: what takes the request, in place of starting a run, when that switch is on.
ALTERNATIVES: dict[tuple[str, str], Callable[[PageRequest, Json], HttpResponse]] = {}


class Section(ABC):
    """The part of the form that belongs to one or more kinds. The chosen origin is the name of a kind."""

    folder: ClassVar[str]  # Of its templates: `_origins.html` has its cards, and `_fields.html` its fields.
    position: ClassVar[int]
    lists: ClassVar[tuple[str, ...]] = ()  # Its groups of checkboxes.

    def __init__(self, form: "RunForm") -> None:
        self.form, self.agent = form, form.agent

    @abstractmethod
    def initial(self, original: Any) -> Json:
        """Its fields' first values. `original` is a run of its own to copy, or None."""

    @abstractmethod
    def body(self) -> Json:
        """Its part of the request that starts the run."""

    @abstractmethod
    def start(self, actor: Actor, body: Json) -> None: ...

    @abstractmethod
    def estimate(self, actor: Actor, body: Json) -> Estimate: ...

    def is_submitted(self) -> bool:
        """False after a button that only changes the form, which this may act on."""
        return True


class RunForm(Form):
    def __init__(self, request: PageRequest, agent: Agent, original: Run | None = None) -> None:
        self.agent, self.draft, self.lineup = agent, agent.draft.content, lineup_of(agent.workspace_id)
        paths = {name: kind.form_section for name, kind in kinds().items() if kind.form_section}
        by_path: dict[str, Section] = {path: import_string(path)(self) for path in paths.values()}
        self._by_origin = {name: by_path[path] for name, path in paths.items()}
        self.sections = sorted(by_path.values(), key=lambda section: section.position)
        initial = self._initial(original) if request.method == "GET" else None
        super().__init__(request, initial, lists=[name for section in self.sections for name in section.lists])

    @property
    def origin(self) -> str:
        return str(self.values.get("origin"))

    @property
    def section(self) -> Section:
        if self.origin not in self._by_origin:
            raise InvalidInput.of("origin", _("Choose at least one."))
        return self._by_origin[self.origin]

    @property
    def alternative(self) -> Callable[[PageRequest, Json], HttpResponse] | None:
        return next(filter(None, (ALTERNATIVES.get((self.origin, name)) for name in self.values)), None)

    @property
    def flow_has_problems(self) -> bool:
        return bool(flow_problems(self.draft))

    @property
    def same_model(self) -> Json | None:
        """The model behind both names, when the draft changes only the name."""
        live, draft = self.agent.content.model, self.draft.model
        meant = self.lineup.resolve(draft)
        if draft == live or meant != self.lineup.resolve(live):
            return None
        return {"live": MODELS.get(live, live), "draft": MODELS.get(draft, draft), "meant": meant}

    def body(self) -> Json:
        """The request that starts a run of the chosen origin."""
        return {"agentId": self.agent.id, "confirmCost": True} | self.filled("name", *CAP_FIELDS) | self.section.body()

    def estimate(self, actor: Actor) -> Estimate:
        return self.section.estimate(actor, {"agentId": self.agent.id} | self.section.body())

    def filled(self, *names: str) -> Json:
        return {name: self.values[name] for name in names if self.values.get(name)}

    def ticked(self, name: str) -> list[str]:
        if not self.values[name]:
            raise InvalidInput.of(name, _("Choose at least one."))
        return list(self.values[name])

    def _initial(self, original: Run | None) -> Json:
        own = self._by_origin.get(original.kind) if original else None
        values: Json = {}
        for section in self.sections:
            values |= section.initial(original if section is own else None)
        return values | ({"origin": original.kind} | cap_of(original) if original and own else {})
