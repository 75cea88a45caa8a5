from datetime import timedelta

import pytest
from django.apps import apps
from django.db import OperationalError
from django.utils import timezone
from django.utils.module_loading import import_string

from raiz.conversations.models import Conversation
from raiz.conversations.sweeps import fail_interrupted_turns
from raiz.whatsapp.models import Channel, Delivery
from raiz.whatsapp.operations.channels import disconnect_channel
from raiz.whatsapp.operations.chats import get_standing, hand_back, hand_back_after_faults, send_again, send_answer
from raiz.whatsapp.outbound import sender
from raiz.whatsapp.outbound.sender import leave_pending_to_team
from tests.scripted_model import REPLY
from tests.whatsapp.conftest import HOLDING, age, reasons, settle, step, take_in
from tests.whatsapp.fake_graph import HANG_UP, refusal


@pytest.fixture
def asked(meta, model):
    meta.delivers("Hola")
    take_in()
    return Conversation.objects.get()


@pytest.fixture
def mark(editor, asked):
    return lambda: get_standing(editor, asked.id).deliveries[0]


def let_time_pass():
    Delivery.objects.update(due_at=timezone.now())
    sender.give_up_on_unconfirmed()
    settle()


@pytest.mark.parametrize("code", [4, 130429, 131056, 131016])
def test_a_passing_refusal_is_retried_after_a_wait(graph, mark, editor, code):
    graph.script = [refusal(code)]
    settle()
    assert (len(graph.attempts), mark().status) == (1, "queued")
    let_time_pass()
    assert (graph.texts, mark().status, reasons(editor)) == ([REPLY], "sent", [])


def test_retries_end_with_the_team(graph, mark, editor):
    graph.script = [refusal(131000)] * 9
    for _ in range(9):
        let_time_pass()
    assert (len(graph.attempts), mark().status, reasons(editor)) == (5, "failed", ["not_delivered"])


def test_a_server_that_cannot_be_reached_is_retried(graph, mark):
    graph.stop()
    settle()
    assert (mark().status, mark().error_code) == ("queued", "unreachable")


@pytest.mark.parametrize("code", [100, 131047, 131026, 999999])
def test_a_lasting_refusal_is_not_retried_and_is_visible(graph, mark, editor, code):
    graph.script = [refusal(code)]
    settle()
    let_time_pass()
    assert (len(graph.attempts), mark().status, mark().error_code) == (1, "failed", str(code))
    assert (Conversation.objects.get().handed_off, reasons(editor)) == (True, ["not_delivered"])


def test_an_expired_token_alerts_admins_until_a_message_leaves(graph, mark, admin, asked, caplog):
    graph.script = [refusal(190)]
    settle()
    assert (Channel.objects.get().problem, sorted(reasons(admin))) == ("190", ["190", "not_delivered"])
    assert graph.token not in caplog.text + mark().error
    send_again(admin, asked.id, mark().message_id)
    settle()
    assert (graph.texts, Channel.objects.get().problem) == ([REPLY], "")


@pytest.mark.parametrize("outcome", [HANG_UP, (502, "Bad gateway"), (200, {})])
def test_an_unknown_outcome_is_never_repeated_and_a_status_settles_it(meta, graph, mark, editor, outcome):
    graph.script = [outcome]
    settle()
    let_time_pass()
    assert (len(graph.attempts), mark().status, reasons(editor)) == (1, "unconfirmed", ["not_delivered"])
    meta.reports(graph.attempts[0] | {"id": "wamid.X"}, "sent")
    settle()
    assert (len(graph.attempts), mark().status) == (1, "sent")


def test_statuses_in_any_order_never_move_back(meta, graph, mark):
    settle()
    for order in (["read", "delivered", "sent", "failed"], ["failed", "read"], ["delivered", "played", "sent"]):
        Delivery.objects.update(state="sent")
        for status in order:
            meta.reports({"id": graph.accepted[0]["id"]}, status, 131026)
            take_in()
        assert mark().status == "read", order


def test_a_failure_that_comes_later_is_visible_and_a_late_sent_does_not_hide_it(meta, graph, mark, editor):
    settle()
    meta.reports(graph.accepted[0], "failed", 131047)
    meta.reports(graph.accepted[0], "sent")
    meta.reports({"id": "wamid.DE-OTRO-SISTEMA"}, "read")
    settle()
    assert (mark().status, mark().error_code, reasons(editor)) == ("failed", "131047", ["not_delivered"])


def test_a_repeated_failure_status_is_retried_once(meta, graph, mark):
    settle()
    for _ in range(3):
        meta.reports(graph.accepted[0], "failed", 131016)
        take_in()
        let_time_pass()
    assert (len(graph.attempts), mark().status) == (2, "sent")


def test_when_a_part_fails_the_rest_waits_and_only_what_is_missing_is_sent_again(model, graph, mark, editor, asked):
    parts = [letter * 3000 for letter in "abc"]
    model.agent, graph.script = "\n\n".join(parts), [None, refusal(131026)]
    settle()
    assert (mark().status, mark().error_code, mark().parts_sent, mark().parts) == ("failed", "131026", 1, 3)
    send_again(editor, asked.id, mark().message_id)
    settle()
    assert graph.texts == parts


def test_disconnecting_gives_what_was_about_to_leave_to_the_team(graph, mark, admin, channel):
    step(1)
    disconnect_channel(admin, channel.id)
    settle()
    assert (graph.attempts, mark().error_code, reasons(admin)) == ([], "disconnected", ["not_delivered"])


def test_a_reply_is_not_retried_after_a_person_has_answered(graph, meta, mark, editor, asked):
    settle()
    send_answer(editor, asked.id, text="Ya te atiendo.")
    meta.reports(graph.accepted[0], "failed", 131000)
    take_in()
    let_time_pass()
    assert (graph.texts, mark().status) == ([REPLY, "Ya te atiendo."], "withheld")


def test_a_restricted_account_is_reported_once_though_its_requests_are_accepted(graph, meta, admin, asked):
    for _ in range(2):
        settle()
        meta.reports(graph.accepted[-1], "failed", 131031)
        take_in()
        send_answer(admin, asked.id, text="¿Sigues ahí?")
    settle()
    assert reasons(admin).count("131031") == 1
    meta.reports(graph.accepted[-1], "delivered")
    take_in()
    assert Channel.objects.get().problem == ""


@pytest.mark.parametrize(("steps", "reason"), [((), "wrote"), ((0,), "wrote"), ((0, 1), "not_delivered")])
def test_what_a_restored_backup_had_pending_goes_to_the_team(graph, meta, model, editor, agent, steps, reason):
    meta.delivers("Agéndame")
    step(*steps)
    turns = len(model.requests)
    leave_pending_to_team(apps)
    let_time_pass()
    assert (graph.attempts, len(model.requests), reasons(editor)) == ([], turns, [reason])
    assert Conversation.objects.get().waiting_since
    assert hand_back_after_faults(editor, agent.id).count == 0


@pytest.mark.parametrize(
    "step_that_fails", ["raiz.conversations.store.insert", "raiz.whatsapp.outbound.outbox.advance"]
)
def test_a_reply_outlasts_a_database_that_is_locked_or_full(asked, model, graph, mark, monkeypatch, step_that_fails):
    save, faults = import_string(step_that_fails), ["database is locked", "database or disk is full"]

    def flaky(*arguments):
        save(*arguments)
        if faults:
            raise OperationalError(faults.pop())

    monkeypatch.setattr(step_that_fails, flaky)
    monkeypatch.setattr("raiz.conversations.operations.turns.TRY_EVERY", 0)
    settle()
    assert (faults, len(model.requests), graph.texts, mark().status) == ([], 1, [REPLY], "sent")


def test_a_reply_that_is_saved_after_its_turn_was_given_up_is_kept_for_the_team(
    asked, model, graph, editor, during_turn
):
    during_turn(lambda: (age(timedelta(minutes=5)), fail_interrupted_turns()))
    settle()
    assert graph.texts == [HOLDING]
    hand_back(editor, asked.id)
    settle()
    assert (graph.texts, len(model.requests), Conversation.objects.get().waiting_since) == ([HOLDING, REPLY], 1, None)
