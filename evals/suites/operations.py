"""What `push` and `replay` ask of the server: storing an agent's files, and trying them without storing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Unpack

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from evals.cases.models import UNSTORED_PREFIX, WORDING, Case, CaseStatus, Source, wording
from evals.cases.operations import EDIT, READ, CaseValues
from evals.checks.code import CodeCheck
from evals.runs.engine.cap import Cap, share_of
from evals.runs.replays.models import Replay
from evals.runs.replays.operations import no_kept_case, replay_cases
from evals.runs.replays.serializers import MAX_CASES
from evals.suites.suite import Suite, name_of, paired
from raiz.agents.models import Agent
from raiz.agents.operations.agents import find_agent, lock_agent, update_agent
from raiz.agents.operations.drafts import DraftConflict, update_draft
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.runtime.content import Content
from raiz.web.paging import Page


@dataclass
class Pushed:
    version: int = 0
    draft_fields: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)


@needs(Scope.WRITE_AGENTS)
def push(
    actor: Actor,
    agent_id: str,
    *,
    candidate: Json | None = None,
    name: str | None = None,
    layout: Json | None = None,
    tests: Sequence[CaseValues] | None = None,
    prune: bool = False,
    force: bool = False,
    publish: bool = False,
    eval_run_id: str | None = None,
) -> Pushed:
    """Store an agent's files, all or nothing. The content goes to the draft, or through the gate.

    Tests are added and updated by `key`. Sending them also takes the scope to read conversations.
    """
    candidate, pushed = candidate or {}, Pushed()
    if prune and tests is None:
        raise InvalidInput.of("prune", _("Send the tests that should stay."))
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        if tests is not None:  # First, so that the gate asks for these.
            actor.require(*EDIT)
            _store(agent, tests, prune, pushed)
            pushed.warnings = dict(_warnings(tests, agent.content.replacing(candidate)))
        if not publish:
            _require_nothing_lost(agent, {} if force else candidate)
            update_draft(actor, agent_id, **candidate)
        update_agent(actor, agent_id, name=name, layout=layout, eval_run_id=eval_run_id, **candidate if publish else {})
        agent = find_agent(actor, agent_id)
    pushed.version, pushed.draft_fields = agent.version, list(agent.draft.candidate)
    return pushed


@needs(*READ)
def get_suite(
    actor: Actor,
    agent_id: str,
    *,
    candidate: Json | None = None,
    tests: Sequence[CaseValues] = (),
    tags: Sequence[str] = (),
) -> Suite:
    """Where a candidate stands on the kept cases and on `tests`. A test stands in for the kept case with its key."""
    agent = find_agent(actor, agent_id)
    return Suite(agent, agent.content.replacing(candidate or {}), tests, tags)


@needs(*EDIT)
def replay_suite(
    actor: Actor,
    agent_id: str,
    *,
    candidate: Json | None = None,
    tests: Sequence[CaseValues] = (),
    tags: Sequence[str] = (),
    repeats: int = 1,
    **cap: Unpack[Cap],
) -> Page[Replay]:
    """Replay the kept cases and `tests`, 50 to a run. No case is stored or changed."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        # Locking the cases keeps their conversations from being erased while their text is copied.
        list(agent.cases.filter(status=CaseStatus.KEPT).select_for_update(no_key=True).values_list("id"))
        suite = Suite(agent, agent.content.replacing(candidate or {}), tests, tags)
        if not suite.chosen:
            raise no_kept_case()
        changes = suite.content.differences_from(agent.content)
        return Page(
            [
                replay_cases(actor, agent, batch, changes, repeats, share_of(cap, len(batch) / suite.kept))
                for batch in _batches(suite.chosen)
            ]
        )


def _batches(cases: list[Case]) -> Iterator[list[Case]]:
    """Tests that are not stored run apart, so that one which fails spoils no run that the gate could cite."""
    for is_unstored in (False, True):
        alike = [case for case in cases if case.id.startswith(UNSTORED_PREFIX) == is_unstored]
        yield from (alike[start : start + MAX_CASES] for start in range(0, len(alike), MAX_CASES))


def _store(agent: Agent, tests: Sequence[CaseValues], prune: bool, pushed: Pushed) -> None:
    stored = list(agent.cases.filter(Q(source=Source.WRITTEN) | Q(key__isnull=False)).select_for_update())
    lacking = {case.id: case for case in stored if case.is_written}
    for test, known in paired(agent, stored, tests):
        if known is None:
            test.save(force_insert=True)
            pushed.added.append(name_of(test))
            continue
        version, test.key = lacking.pop(known.id).version, known.key
        if wording(test) == wording(known):  # Whatever the order of its fields, which `revise` would take for a change.
            known.revise(**{name: getattr(test, name) for name in CaseValues.__annotations__ if name not in WORDING})
        else:
            known.revise(**{name: getattr(test, name) for name in CaseValues.__annotations__})
        if known.version != version:
            pushed.updated.append(name_of(known))
    if prune:
        Case.objects.filter(pk__in=lacking).delete()
        pushed.removed = [name_of(case) for case in lacking.values()]


def _warnings(tests: Sequence[CaseValues], content: Content) -> Iterator[tuple[str, str]]:
    """What a test names and the agent lacks. It is stored anyway, since a test may come before its change."""
    for position, test in enumerate(tests):
        if (step := test.get("node_id")) and not (content.flow and content.flow.step(step)):
            yield f"tests[{position}].nodeId", _("The flow has no node «%(node)s».") % {"node": step}
        for number, check in enumerate(test.get("checks", [])):
            if unknown := CodeCheck("", check).unknown_to(content):
                yield f"tests[{position}].checks[{number}]", unknown


def _require_nothing_lost(agent: Agent, candidate: Json) -> None:
    draft = agent.draft
    if lost := [
        name for name in draft.content.replacing(candidate).differences_from(draft.content) if name in draft.candidate
    ]:
        message = _("The draft has other changes to %(fields)s. Use pull --draft, or push --force.")
        raise DraftConflict(message % {"fields": ", ".join(lost)}, conflicts=lost)
