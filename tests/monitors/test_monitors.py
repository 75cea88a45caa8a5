import threading
from smtplib import SMTPException

import pytest
from django import db
from django.urls import reverse
from django.utils import timezone

from evals.monitors import operations
from evals.monitors.models import Monitor
from evals.monitors.schedule import start_check, start_overdue
from evals.runs.engine.operations import cancel_run, delete_run
from evals.runs.evaluations.models import Evaluation
from raiz.accounts.templatetags.accounts import as_html
from raiz.agents.operations.agents import delete_agent
from raiz.common.errors import Forbidden, NotFound
from raiz.conversations.models import Conversation, Message
from tests.edge import call
from tests.factories import bot, contact
from tests.map.clinic import add_closed
from tests.monitors.history import let_pass, make_monitor
from tests.scripted_model import BAD, Raw


@pytest.fixture
def traffic(editor, agent):
    return lambda times=1, reply="Hay cupo.": add_closed(editor, agent, [contact("Hola"), bot(reply)], times)


@pytest.fixture
def monitor(editor, agent, model, work):
    """Its first period was empty."""
    return make_monitor(editor, agent, criteria=[{"key": "relevance"}])


@pytest.fixture
def next_day(work):
    def next_day(days=1):
        let_pass(days=days)
        start_overdue()
        work()

    return next_day


def outcomes(monitor):
    return list(monitor.checks.order_by("ends_at").values_list("outcome", flat=True))


def test_a_drop_after_a_publish_reaches_the_team_and_shows_in_the_trend(
    api, editor, viewer, outsider, agent, model, traffic, work, next_day, settings, mailoutbox
):
    settings.EMAIL_URL, settings.RAIZ_PUBLIC_URL = "smtp://mail", "https://raiz.example.com"
    viewer.user.language = "en"
    viewer.user.save()
    traffic(10)
    body = {"agentId": agent.id, "name": "Producción", "every": "day", "confirmCost": True}
    address = f"/v1/raiz/monitors/{api.post('/v1/raiz/monitors', body).json()['id']}"
    work()
    traffic(10)
    next_day()
    assert (editor.user.notifications.count(), mailoutbox) == (0, [])

    call("agents.update", editor, agent.id, instructions="Inventa.", name="Citas\n& más")
    traffic(8, BAD)
    next_day()
    checks = api.get(f"{address}/checks").json()["data"]
    assert [(one["outcome"], one["score"]["count"]) for one in checks] == [
        ("drop", 8),
        ("steady", 10),
        ("baseline", 10),
    ]
    assert checks[0]["drops"][0] == {"measure": "global-score", "name": "Global score", "before": 100, "after": 0}
    assert "from 100 to 0" in as_html(viewer.user.notifications.get())
    assert not outsider.user.notifications.exists()
    [mail] = [one for one in mailoutbox if one.to == [viewer.user.email]]
    assert (len(mailoutbox), mail.subject) == (3, "Citas & más had an incident")
    assert "Global score: 100 → 0" in mail.body
    assert f"https://raiz.example.com{address.removeprefix('/v1/raiz')}" in mail.body

    delete_run(editor, checks[0]["evaluationId"])
    trend = api.get(f"{address}/trend?measure=relevance").json()
    assert [(one["value"], one["dropped"]) for one in trend["points"]] == [(100, False), (100, False), (0, True)]
    assert [version["number"] for version in trend["versions"]] == [1, 2]
    assert "measure" in api.get(f"{address}/trend?measure=nada").json()["error"]["details"]


def test_an_empty_period_is_quiet_and_the_schedule_goes_on(editor, monitor, traffic, next_day):
    next_day()
    traffic()
    next_day()
    assert (outcomes(monitor), editor.user.notifications.count()) == (["empty", "empty", "baseline"], 0)


def test_a_period_gets_one_run_however_many_clusters_fire(monitor, traffic, work):
    traffic()
    let_pass(days=1)

    def cluster():
        start_overdue()
        start_check(monitor.id)
        db.connections.close_all()

    clusters = [threading.Thread(target=cluster) for _ in range(4)]
    [one.start() for one in clusters], [one.join() for one in clusters]
    work()
    assert (outcomes(monitor), Evaluation.objects.count()) == (["empty", "baseline"], 1)


def test_after_days_switched_off_only_the_last_whole_period_is_checked(monitor, traffic, next_day):
    traffic(2)
    let_pass(days=4)
    [wanted] = traffic()
    let_pass(days=1, hours=3)
    traffic(2)
    next_day(0)
    assert [result.conversation_id for result in Evaluation.objects.get().results.all()] == [wanted.id]
    monitor.refresh_from_db()
    assert monitor.due_at > timezone.now()


def test_a_check_starts_as_soon_as_it_is_due_and_only_once(monitor):
    let_pass(hours=23, minutes=59)
    start_overdue()
    assert len(outcomes(monitor)) == 1
    let_pass(minutes=1)
    start_overdue(), start_overdue()
    assert len(outcomes(monitor)) == 2


def test_a_weekly_monitor_waits_a_week(editor, agent, model, next_day):
    monitor = make_monitor(editor, agent, every="week")
    next_day(6)
    assert len(outcomes(monitor)) == 1
    next_day()
    assert len(outcomes(monitor)) == 2


@pytest.mark.parametrize("code", ["MODEL_UNAUTHORIZED", "INCOMPLETE", "MODEL_NOT_CONFIGURED", "INTERNAL", "NO_REPLIES"])
def test_a_check_that_fails_tells_the_team_and_the_next_still_runs(
    editor, monitor, model, traffic, next_day, settings, monkeypatch, mailoutbox, code
):
    settings.EMAIL_URL = "smtp://mail"
    traffic()
    with monkeypatch.context() as patch:
        if code == "MODEL_NOT_CONFIGURED":
            patch.setattr("raiz.llm.provider.Provider.is_configured", False)
        elif code == "INTERNAL":
            patch.setattr("evals.runs.engine.operations.enqueue", None)
        elif code == "NO_REPLIES":
            Conversation.objects.update(status="open", has_reply=False, last_message_at=timezone.now())
            Message.objects.filter(role="agent").update(status="failed")
        else:
            patch.setattr(model, "judge", Raw(401) if code == "MODEL_UNAUTHORIZED" else "No sé")
        next_day()
    assert monitor.checks.get(outcome="failed").error_code == code
    assert "failed" in as_html(editor.user.notifications.get())
    assert len(mailoutbox) == 1
    assert code not in mailoutbox[0].body
    traffic()
    next_day()
    assert outcomes(monitor) == ["empty", "failed", "baseline"]


@pytest.mark.parametrize(
    ("url", "wanted", "tried"), [("smtp://mail", True, True), ("smtp://mail", False, False), ("", True, False)]
)
def test_email_is_tried_only_when_set_up_and_wanted_and_its_failure_shows(
    editor, monitor, model, traffic, next_day, settings, monkeypatch, url, wanted, tried
):
    def refuse(*arguments):
        raise SMTPException

    monkeypatch.setattr("evals.monitors.alerts.send_mail", refuse)
    settings.EMAIL_URL, model.judge = url, Raw(401)
    operations.update_monitor(editor, monitor.id, email=wanted)
    traffic()
    next_day()
    assert (monitor.checks.get(outcome="failed").email_failed, editor.user.notifications.count()) == (tried, 1)


def test_cancelling_a_check_alerts_nobody(editor, agent, model, traffic):
    traffic()
    monitor = make_monitor(editor, agent)
    cancel_run(editor, monitor.checks.get().evaluation_id)
    assert (outcomes(monitor), editor.user.notifications.count()) == (["cancelled"], 0)


def test_pausing_stops_a_check_that_is_due_and_resuming_checks_one_period(api, monitor, next_day):
    address = f"/v1/raiz/monitors/{monitor.id}"
    let_pass(days=1)
    assert api.patch(address, {"paused": True}).json()["nextCheckAt"] is None
    next_day(3)
    assert len(outcomes(monitor)) == 1
    assert all(api.patch(address, {"paused": False}).json()["nextCheckAt"] for _ in "12")
    assert len(outcomes(monitor)) == 2


def test_deleting_a_monitor_or_its_agent_ends_its_checks(api, editor, agent, monitor, traffic, work):
    traffic()
    running = make_monitor(editor, agent, name="Otro")
    assert api.delete(f"/v1/raiz/monitors/{running.id}").status_code == 204
    work()
    assert (Monitor.objects.get().id, Evaluation.objects.get().status) == (monitor.id, "completed")
    delete_agent(editor, agent.id)
    start_check(monitor.id)
    assert not (Monitor.objects.exists() or Evaluation.objects.exists())


@pytest.mark.parametrize(
    "wrong",
    [
        {"every": "hour"},
        {"count": 1001},
        {"confirmCost": False},
        {"name": "PRODUCCIÓN"},
        {"criteria": [{"key": "relevance"}] * 2},
    ],
)
def test_bad_input_is_refused_by_field(api, agent, monitor, wrong):
    body = {"agentId": agent.id, "name": "Otro", "every": "day", "confirmCost": True}
    assert api.post("/v1/raiz/monitors", body | wrong).json()["error"]["details"].keys() == wrong.keys()
    assert [one["id"] for one in api.get(f"/v1/raiz/monitors?agentId={agent.id}").json()["data"]] == [monitor.id]


def test_a_viewer_only_reads_and_an_outsider_sees_nothing(viewer, outsider, monitor):
    with pytest.raises(Forbidden):
        operations.update_monitor(viewer, monitor.id, paused=True)
    with pytest.raises(NotFound):
        operations.get_trend(outsider, monitor.id)
    assert operations.list_monitors(outsider).rows == []


def test_the_form_of_a_live_evaluation_can_repeat_it(client, editor, agent, model):
    client.force_login(editor.user)
    address = reverse("panel:new", args=[agent.id])
    typed = {"origin": "live", "name": "Guardia", "count": 20, "criteria": "relevance", "repeat": "true"}
    assert "Para repetirla, elige un periodo" in client.post(address, typed | {"window": "30d"}).text
    assert "quita el tope" in client.post(address, typed | {"window": "7d", "maxTokens": 9000}).text
    answer = client.post(address, typed | {"window": "7d"})
    monitor = agent.monitors.get()
    assert (monitor.every, monitor.count, monitor.criteria) == ("week", 20, [{"key": "relevance"}])
    assert answer.url == f"/monitors/{monitor.id}"
