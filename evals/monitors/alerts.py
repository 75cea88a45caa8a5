"""Tells the team of an incident, a drop or a check that failed. No alert holds anything that a contact wrote."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from evals.monitors.models import SCORE, MonitorCheck, MonitorOutcome
from evals.runs.evaluations.checks import by_key
from raiz.workspaces.models import User

logger = logging.getLogger(__name__)


def alert(check: MonitorCheck) -> None:
    """In the caller's transaction. Each email is a task of its own, so one bad address stops no other."""
    monitor = check.monitor
    facts = {
        "monitorId": monitor.id,
        "name": monitor.name,
        "agentName": monitor.agent.name,
        "outcome": check.outcome,
        "incidents": check.incidents,
        "brokenChecks": [one for key, one in by_key(monitor.code_checks).items() if key in check.broken],
        "score": next((drop for drop in check.drops if drop["measure"] == SCORE), None),
    }
    for user in User.objects.filter(membership__workspace_id=monitor.agent.workspace_id):
        user.notifications.create(kind="monitor_alert", facts=facts)
        if settings.EMAIL_URL and monitor.email:
            async_task(f"{__name__}.{send_alert.__name__}", check.id, user.pk)


def send_alert(check_id: str, user_id: int) -> None:
    checks = MonitorCheck.objects.filter(pk=check_id)
    check, user = checks.select_related("monitor__agent").first(), User.objects.filter(pk=user_id).first()
    if not (check and user):
        return
    monitor = check.monitor
    link = settings.RAIZ_PUBLIC_URL and settings.RAIZ_PUBLIC_URL + reverse("monitors:show", args=[monitor.id])
    with translation.override(user.language):
        subject = _subject(check)
        body = render_to_string("monitors/alert.txt", {"check": check, "monitor": monitor, "link": link})
    try:
        send_mail(" ".join((subject % {"agent": monitor.agent.name}).split()), body.strip(), None, [user.email])
    except Exception:
        logger.exception("The email about check %s was not sent.", check_id)
        checks.update(email_failed=True)


def _subject(check: MonitorCheck) -> str:
    if check.incidents:
        return _("%(agent)s had an incident")
    if check.outcome == MonitorOutcome.FAILED:
        return _("%(agent)s could not be checked")
    return (
        _("%(agent)s is doing worse") if check.outcome == MonitorOutcome.DROP else _("%(agent)s is in a critical state")
    )
