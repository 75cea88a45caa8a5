from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.cases.models import Case, CaseStatus
from evals.prompts import prompt
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.sizes import tokens
from evals.runs.engine import operations as runs
from evals.runs.engine.cap import Cap
from evals.runs.improvements.edits import Fit, edited, texts_of
from evals.runs.improvements.models import ContentSource, Improvement, ImprovementCase
from evals.runs.improvements.writer import MOST_READ
from evals.runs.replays.attempts import models_for
from evals.runs.replays.estimates import estimate_cases
from evals.runs.replays.operations import chosen_cases, no_kept_case
from evals.runs.replays.serializers import MAX_CASES
from evals.runs.replays.standing import Coverage
from raiz.agents.content_input import ContentInput
from raiz.agents.models import Agent, Draft
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.agents.operations.drafts import write_draft
from raiz.agents.problems import RunsElsewhere, require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidInput, InvalidState, expect_version
from raiz.common.lookups import found
from raiz.llm.calls import Usage
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_lineup

# What an estimate assumes: a third of the cases fail, and the second round mends them.
USUAL_ROUNDS, USUAL_ATTEMPTS = 2, 3
CASE_TOKENS, EDITS_TOKENS = 600, 500


class EditConflict(DomainError):
    code = "EDIT_CONFLICT"


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def start_improvement(
    actor: Actor, *, agent_id: str, name: str | None = None, case_ids: Sequence[str] = (), **cap: Unpack[Cap]
) -> Improvement:
    """Search for small edits to the draft that fix its failing cases. It changes no draft, case or live agent."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        draft = agent.draft.content
        # Locking the cases keeps their conversations from being erased while their text is copied.
        cases = _cases(agent, agent.cases.select_for_update(no_key=True), case_ids)
        require_valid_flow(draft)
        names = models_for(configured_lineup(agent.workspace_id), draft, cases)
        run = Improvement(
            agent=agent,
            kind="improvement",
            name=name,
            base=agent.live.stored,
            stored=agent.store(draft),
            model_names=names,
        )
        runs.start(actor, run, [ImprovementCase.of(case) for case in cases], cap)
    return run


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_improvement(
    actor: Actor, *, agent_id: str, name: str | None = None, case_ids: Sequence[str] = (), **cap: Unpack[Cap]
) -> Estimate:
    """What it would take if a third of the cases fail and two rounds mend them. A cap bounds the rest."""
    agent = find_agent(actor, agent_id)
    cases = _cases(agent, agent.cases.all(), case_ids)
    estimate = estimate_cases(agent, cases, agent.draft.candidate, USUAL_ATTEMPTS)
    read = tokens([prompt("improvement"), texts_of(agent.draft.content)])
    read += CASE_TOKENS * min(MOST_READ, len(cases) // 3 + 1)
    writing = Usage(calls=USUAL_ROUNDS, input_tokens=USUAL_ROUNDS * read, output_tokens=USUAL_ROUNDS * EDITS_TOKENS)
    writer, usage = configured_lineup(agent.workspace_id).judge, estimate.usage_by_model
    return replace(estimate, usage_by_model=usage | {writer: usage.get(writer, Usage()) + writing})


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_improvement(actor: Actor, run_id: str) -> Improvement:
    return found(runs.runs_of(actor, Improvement), run_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def apply_improvement(
    actor: Actor, run_id: str, *, edits: Sequence[int] | None = None, expected_version: int | None = None
) -> Draft:
    """Make the candidate's edits in the draft, or those with these numbers. The draft then needs a replay.

    The draft's other changes stay, and an edit that is there already is skipped. If the passage of any has changed,
    nothing is applied: the error is `EDIT_CONFLICT`, with their numbers in `details.edits`.
    """
    with transaction.atomic():
        agent = lock_agent(actor, get_improvement(actor, run_id).agent_id)
        offered = dict(enumerate(get_improvement(actor, run_id).edits, 1))
        if not offered:
            raise InvalidState(_("This improvement has no edits to apply."))
        if edits is not None and not set(edits) <= offered.keys():
            raise InvalidInput.of("edits", _("This improvement has no such edit."))
        expect_version(agent.draft.version, expected_version)
        draft = agent.draft.content
        texts = texts_of(draft)
        chosen = {number: edit for number, edit in offered.items() if edits is None or number in edits}
        ready = [edit for edit in chosen.values() if edit.fit(texts) == Fit.READY]
        if clashing := [
            number
            for number, edit in chosen.items()
            if edit.fit(texts) == Fit.CONFLICT
            or (edit in ready and any(other is not edit and edit.overlaps(other, texts) for other in ready))
        ]:
            message = _("The draft has changed where some of these edits go. Leave those out, or improve it again.")
            raise EditConflict(message, edits=clashing)
        content = edited(draft, ready)
        if changed := content.differences_from(draft):
            validated(ContentInput, changed)
            write_draft(actor, agent, changed, settles_conflicts=False)  # Nobody has looked at a conflict here.
            ContentSource.objects.filter(stored__agent=agent, stored__sha256=content.sha256).delete()
    return agent.draft


def _cases(agent: Agent, among: QuerySet[Case], case_ids: Sequence[str]) -> list[Case]:
    """Where there are too many, those that have failed on the draft go first, with room left for some that pass."""
    if agent.draft.content.endpoint:
        raise RunsElsewhere(_("This agent runs elsewhere, so new instructions here would not change its replies."))
    if not case_ids:
        kept = list(agent.cases.filter(status=CaseStatus.KEPT).order_by("-id").values_list("id", flat=True))
        if not kept:
            raise no_kept_case()
        failed = Coverage(agent, agent.draft.content).failed_case_ids if len(kept) > MAX_CASES else []
        case_ids = list(dict.fromkeys([*failed[: MAX_CASES * 2 // 3], *kept]))[:MAX_CASES]
    return chosen_cases(among, case_ids)
