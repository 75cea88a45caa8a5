import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evals.runs.themes.operations import request_themes
from tests.factories import FLOW, bot, contact, make_agent, make_evaluation
from tests.map.clinic import CRITERIA, REASON, add_closed, booking, judge
from tests.monitors.history import add_history, make_monitor
from tests.scripted_model import BAD


@pytest.fixture
def read(client, viewer):
    client.force_login(viewer.user)
    return client.get


@pytest.mark.parametrize(("flow", "note"), [(None, "no tiene flujo"), (FLOW, "no dicen por qué pasos")])
def test_without_steps_the_page_says_why_and_lists_by_criterion(read, editor, model, work, flow, note):
    model.judge, agent = judge, make_agent(editor, flow=flow)
    add_closed(editor, agent, [contact("Hola"), bot(BAD)], 2)
    evaluation = make_evaluation(editor, agent, "live", criteria=CRITERIA)
    assert "nada que mostrar" in read(f"/evaluations/{evaluation.id}/map").text
    work()
    html = read(f"/evaluations/{evaluation.id}/map").text
    assert (note in html, html.count(REASON), 'id="failure-map"' in html) == (True, 2, False)


def test_a_viewers_pages_offer_no_action_and_take_no_more_queries_with_more_rows(read, editor, model, work):
    def queries(rows):
        model.judge, agent = judge, make_agent(editor, flow=FLOW)
        add_closed(editor, agent, booking(BAD), rows)
        run = work(make_evaluation(editor, agent, "live", criteria=CRITERIA))
        theme = work(request_themes(editor, run.id)).themes.get()
        monitors = [make_monitor(editor, agent, name=f"Monitor {number}", count=1) for number in range(rows)]
        add_history(monitors[0], [0.1] * rows)
        tabs = [f"/evaluations/{run.id}/{tab}" for tab in ("map", "themes", f"themes/{theme.id}")]
        for address in [*tabs, f"/agents/{agent.id}/monitors", f"/monitors/{monitors[0].id}"]:
            with CaptureQueriesContext(connection) as captured:
                main = read(address).text.partition("<main")[2].partition("</main>")[0]
            assert (bool(main), "hx-post" in main, "#dialog-host" in main) == (True, False, False)
            yield len(captured)

    assert list(queries(1)) == list(queries(4))
