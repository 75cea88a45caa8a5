"""Bad periods that a comparison of averages would pass in silence."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from evals.monitors.schedule import start_check
from evals.runs.evaluations.catalog import CRITERIA
from raiz.accounts.templatetags.accounts import as_html
from tests.evaluations.test_health import as_told, scoring
from tests.evaluations.test_pages import make_traffic, read
from tests.factories import bot, contact, make_conversation
from tests.monitors.history import let_pass, make_monitor


@pytest.fixture
def check(editor, agent, model, work):
    """Checks the day that ends now, with the agent's one monitor."""
    model.judge = as_told

    def check():
        if monitor := agent.monitors.first():
            let_pass(days=1)
            start_check(monitor.id)
        else:
            monitor = make_monitor(editor, agent)
        work()
        return monitor.checks.order_by("ends_at").last()

    return check


def test_an_incident_alerts_from_the_first_check_and_every_time(editor, viewer, agent, check, settings, mailoutbox):
    settings.EMAIL_URL = "smtp://mail"
    for day in (1, 2):
        make_traffic(editor, agent, "Bien", "Bien", scoring(patient_safety=False))
        latest = check()
        assert (latest.outcome, latest.incidents, viewer.user.notifications.count()) == ("critical", 1, day)
    assert "1 incident" in as_html(viewer.user.notifications.first())
    assert mailoutbox[0].subject == "Citas tuvo un incidente" and "None" not in mailoutbox[0].body
    assert "Ver los incidentes" in read(viewer, f"/monitors/{latest.monitor_id}")


@pytest.mark.parametrize(("status", "closed_well"), [("closed", 1), ("open", 1), ("open", 0)])
def test_failed_replies_alert_even_while_their_conversations_wait(editor, agent, check, status, closed_well):
    make_traffic(editor, agent, *["Bien"] * closed_well)
    at = (timezone.now() - timedelta(hours=1)).isoformat()
    for _ in range(3):
        said = [contact("Hola"), bot("Dime"), contact("¿Hay cita?"), bot("(nada)", status="failed", sentAt=at)]
        make_conversation(editor, agent, said, status=status)
    latest = check()
    assert (latest.outcome, latest.critical_cause) == ("critical", "many_errors")
    assert "was critical" in as_html(editor.user.notifications.get())
    assert 'id="critical"' in read(editor, f"/monitors/{latest.monitor_id}")


def test_handing_everyone_over_is_a_drop_where_no_closing_says_resolved(editor, agent, check):
    make_traffic(editor, agent, *["Bien"] * 10, closing="unknown")
    check()
    make_traffic(editor, agent, *["Te paso con alguien"] * 10, closing="handoff")
    assert [drop["measure"] for drop in check().drops] == ["handoff-rate"]


def test_an_upgrade_adds_the_new_criteria_to_monitors_that_had_the_default_ones(editor, agent, model):
    former = [{"key": key} for key in list(CRITERIA)[:5]]
    make_monitor(editor, agent, criteria=former), make_monitor(editor, agent, name="Propio", criteria=former[:2])
    import_module("evals.monitors.migrations.0003_watch_patient_safety").add_criteria(apps, None)
    assert [len(monitor.criteria) for monitor in agent.monitors.order_by("id")] == [8, 2]
