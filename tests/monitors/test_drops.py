import random

import pytest

from evals.monitors.conclusion import LOOKS_BACK, find_drops, record
from evals.monitors.models import ERRORS, SCORE
from tests.monitors.history import add_history, make_monitor, period

STEADY, BROKEN = 0.15, 0.7


def false_alarms(count, days, trouble, swing):
    chance = random.Random(count)
    usual, alarms = [period(chance, count, trouble)], 0
    for _ in range(days):
        today = period(chance, count, trouble + chance.uniform(-swing, swing))
        if find_drops(usual[-LOOKS_BACK:], today):
            alarms += 1
        else:
            usual.append(today)
    return alarms / days


def caught(count, trouble, trials):
    chance = random.Random(count)
    usual = ([period(chance, count) for _ in range(LOOKS_BACK)] for _ in range(trials))
    return sum(bool(find_drops(earlier, period(chance, count, trouble))) for earlier in usual) / trials


@pytest.mark.parametrize(("count", "trouble", "swing"), [(5, STEADY, 0), (20, 0.95, 0), (50, STEADY, 0.05)])
def test_a_steady_agent_rarely_alarms_even_if_some_days_are_harder(count, trouble, swing):
    assert false_alarms(count, 365, trouble, swing) <= 0.02


@pytest.mark.parametrize(("trouble", "least"), [(0.3, 0.15), (0.5, 0.9)])
def test_the_harder_an_agent_falls_the_likelier_its_first_period_alarms(trouble, least):
    assert caught(50, trouble, 100) >= least


def test_a_rise_or_a_trifle_is_no_drop_and_more_errors_are():
    before = [{SCORE: [80] * 500, ERRORS: [0] * 500}]
    assert find_drops(before, {SCORE: [100] * 500}) == find_drops(before, {SCORE: [76] * 500}) == []
    assert [drop.key for drop in find_drops(before, {SCORE: [80] * 50, ERRORS: [0, 100] * 25})] == [ERRORS]


def test_a_drop_is_marked_while_it_lasts_and_told_once(editor, agent, model):
    checks = add_history(make_monitor(editor, agent), [STEADY, STEADY, 1, 1, STEADY, 1], count=200)
    assert [check.outcome for check in checks] == ["baseline", "steady", "drop", "drop", "steady", "drop"]
    assert editor.user.notifications.count() == 2


def test_few_conversations_are_not_called_steady(editor, agent, model):
    assert add_history(make_monitor(editor, agent), [STEADY] * 4, count=6)[-1].outcome == "too_few"


def test_a_harsher_judge_starts_afresh(editor, agent, model):
    monitor = make_monitor(editor, agent)
    add_history(monitor, [STEADY] * 3)
    check = monitor.checks.create(ends_at=monitor.due_at)
    record(check, period(random.Random(1), trouble=BROKEN), "another judge")
    assert (check.outcome, editor.user.notifications.count()) == ("baseline", 0)
