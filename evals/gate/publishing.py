"""The gate's rules, which every change of live content meets. `raiz.agents.publishing` calls `admit`."""

from django.utils.translation import gettext_lazy as _

from evals.gate.models import Proof
from evals.runs.engine.models import RunStatus
from evals.runs.replays.models import Replay
from evals.runs.replays.standing import Coverage
from raiz.agents.models import AgentVersion
from raiz.agents.problems import NO_RELEASE
from raiz.common.errors import DomainError
from raiz.workspaces.models import MemberRole

ADVICE = {
    "missing_run": _("This agent only publishes tested changes. Replay its cases on this change, and cite that run."),
    "no_release": NO_RELEASE,
    "unknown_run": _("This agent has no such replay run. Cite one of its own."),
    "not_completed": _("That run, or another of this change, has not completed. Wait for it, or start another."),
    "different_content": _("That run tested other content, or another model. Replay the cases on this change."),
    "not_all_passed": _("Some cases did not pass in that run. Mend the change, and replay them."),
    "failing_cases": _("Some kept cases failed on this change. Mend it, or repeat them: a failure takes four passes."),
    "incomplete_coverage": _("Some kept cases have not passed on this change as they read now. Replay those."),
}
NO_KEPT_CASE = _("This agent has no kept case to test this change on. Keep one, or give an overrideReason.")


class GateUnmet(DomainError):
    code = "EVAL_GATE_UNMET"


def refusal(coverage: Coverage, run_id: str | None) -> GateUnmet | None:
    """Why citing that run does not let this content go live, or None when it does."""

    def unmet(reason: str, **details: object) -> GateUnmet:
        return GateUnmet(ADVICE[reason], reason=reason, **details)

    if coverage.is_unlabelled:
        return unmet("no_release")
    if run_id is None:
        return unmet("missing_run")
    run = Replay.objects.filter(agent=coverage.agent, pk=run_id).first()
    if run is None:
        return unmet("unknown_run")
    if run.status != RunStatus.COMPLETED or coverage.active_runs:
        return unmet("not_completed")
    if run not in coverage.runs:
        return unmet("different_content")
    if not run.has_passed:
        return unmet("not_all_passed")
    if coverage.failed:
        return unmet("failing_cases", caseIds=coverage.failed_case_ids)
    if not coverage.kept:
        return GateUnmet(NO_KEPT_CASE, reason="incomplete_coverage", caseIds=[])
    if (coverage.untested and coverage.agent.settings["evalGateStrict"]) or not coverage.counts(run):
        return unmet("incomplete_coverage", caseIds=coverage.missing_case_ids)
    return None


def admit(version: AgentVersion, run_id: str | None) -> None:
    """Save a new version with its proof, or raise GateUnmet. The caller holds the agent's lock."""
    agent = version.agent
    coverage = Coverage(agent, version.stored.content)
    if version.override_reason is None:
        unmet = refusal(coverage, run_id)
        if unmet and agent.settings["evalGate"]:
            raise unmet
        version.eval_run_id = None if unmet else run_id
    version.unpassed_case_ids = coverage.missing_case_ids
    version.save(force_insert=True)
    Proof.objects.create(
        version=version,
        model=coverage.model,
        trial_model=coverage.is_trial,
        judges=coverage.judges,
        cases=[case.as_json() for case in coverage.cases],
        set_aside=[case.as_json() for case in coverage.set_aside],
    )
    if version.override_reason is not None:
        _tell_admins(version, coverage)


def _tell_admins(version: AgentVersion, coverage: Coverage) -> None:
    """The reason stays on the version: whoever wrote it may have named a patient."""
    agent = version.agent
    facts = {"agentId": agent.id, "agentName": agent.name, "versionId": version.id, "number": version.number}
    facts |= {"by": version.created_by, "passed": coverage.passed, "kept": coverage.kept}
    for member in agent.workspace.memberships.filter(role=MemberRole.ADMIN).select_related("user"):
        member.user.notifications.create(kind="gate_overridden", facts=facts)
