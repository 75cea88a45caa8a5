import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from raiz.agents.drafts import update_draft
from tests.factories import EXPECTATION, make_kept_case, make_replay
from tests.scripted_model import REPLY


@pytest.fixture
def client(client, editor):
    client.force_login(editor.user)
    return client


def screens(agent, case, run):
    return [
        reverse("conversations:list", args=[agent.id]),
        reverse("conversations:show", args=[case.conversation_id]),
        reverse("cases:queue", args=[agent.id]) + "?status=kept",
        reverse("cases:show", args=[agent.id, case.id]),
        reverse("replays:results", args=[run.id]),
        reverse("comparisons:show", args=[run.id]),
        reverse("publishing:dialog", args=[agent.id]),
    ]


def test_no_screen_of_the_loop_asks_more_of_the_database_as_its_rows_grow(client, work, editor, agent, model):
    def queries(cases):
        case = [make_kept_case(editor, agent) for _ in range(cases)][-1]
        run = [work(make_replay(editor, agent, candidate=change)) for _ in range(cases)][-1]
        counts = []
        for url in screens(agent, case, run):
            with CaptureQueriesContext(connection) as asked:
                assert client.get(url).status_code == 200
            counts.append(len(asked))
        return counts

    change = {"instructions": "Ofreces otra sede."}
    update_draft(editor, agent.id, change)
    assert queries(2) == queries(4)


def test_a_proposal_shows_its_guidance_beside_both_replies(client, work, editor, agent, model):
    run = work(make_replay(editor, agent, feedbackCaseId=make_kept_case(editor, agent).id))
    shown = client.get(reverse("replays:results", args=[run.id])).text
    for text in (EXPECTATION, "No quedan cupos.", REPLY, run.guidance.split()[-1]):
        assert text in shown
