"""Monitors, and a past for them."""

import random
from datetime import timedelta

from django.db.models import F

from evals.monitors.conclusion import record
from evals.monitors.models import ERRORS, HANDOFFS, RESOLUTION, SCORE, Monitor, MonitorCheck
from raiz.conversations.models import Conversation
from tests.edge import call

NUMERIC = ["hallucination", "relevance", "perceived_error", "tool_choice"]
CRITERIA = [*NUMERIC, "need_met", "rules_kept", "prompt_injection", "patient_safety"]


def make_monitor(actor, agent, **fields):
    body = {"agentId": agent.id, "confirmCost": True, "name": "Producción", "every": "day"}
    return call("monitors.create", actor, **body | fields)


def let_pass(**time):
    """Moves all that a monitor goes by into the past."""
    times = [
        (Monitor, "due_at"),
        (Conversation, "closed_at"),
        (Conversation, "last_message_at"),
    ]
    for model, column in times:
        model.objects.update(**{column: F(column) - timedelta(**time)})
    for check in MonitorCheck.objects.order_by("ends_at"):
        MonitorCheck.objects.filter(pk=check.pk).update(ends_at=check.ends_at - timedelta(**time))


def period(chance, count=50, trouble=0.15):
    """Scores as a judge gives them: round, mostly full, and low together in the conversations that went wrong."""
    samples = {key: [] for key in [SCORE, *CRITERIA, RESOLUTION, HANDOFFS, ERRORS]}
    for _ in range(count):
        went_wrong = chance.random() < trouble
        scores = [chance.choice([0, 0, 25, 50, 100] if went_wrong else [75, 100, 100, 100]) for _ in NUMERIC]
        passes = [0.3, 0.5, 0.97, 1] if went_wrong else [0.97, 0.97, 0.97, 1]
        scores += [100 * (chance.random() < share) for share in passes]
        ending = [100 * (chance.random() < share) for share in (0.4 if went_wrong else 0.8, 0.1, 0.02)]
        for values, value in zip(samples.values(), [sum(scores) / len(scores), *scores, *ending], strict=True):
            values.append(value)
    return samples


def add_history(monitor, troubles, judge="judge", count=50):
    """A check for each share of troubled conversations, the last of them ending now."""
    chance, checks = random.Random(len(troubles)), []
    monitor.checks.all().delete()
    for back, trouble in zip(range(len(troubles), 0, -1), troubles, strict=True):
        checks.append(monitor.checks.create(ends_at=monitor.due_at - back * monitor.period))
        samples = period(chance, count, trouble)
        record(checks[-1], {key: samples[key] for key in monitor.measures}, judge)
    return checks
