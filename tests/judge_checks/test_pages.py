import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evals.cases.operations import update_case
from tests.edge import call
from tests.factories import make_kept_case, make_replay
from tests.judge_checks.test_checks import make_check
from tests.scripted_model import Raw


def test_a_check_has_its_page_and_stays_out_of_the_panel(client, editor, outsider, agent, model, work):
    case = make_kept_case(editor, agent)
    check = work(make_check(editor, agent))
    update_case(editor, case.id, expectation="Ofrecer la sede Sur.")
    client.force_login(editor.user)
    assert "Caso editado" in client.get(f"/runs/{check.id}", follow=True).text
    assert check.id not in client.get(f"/agents/{agent.id}/evaluations", headers={"HX-Request": "true"}).text
    assert client.get(f"/agents/{agent.id}/evaluations/new", {"like": check.id}).status_code == 200
    client.force_login(outsider.user)
    assert client.get(f"/judge-checks/{check.id}").status_code == 404


def test_a_check_that_failed_can_be_resumed_from_its_page(client, editor, agent, model, work):
    make_kept_case(editor, agent)
    model.judge = Raw(401, {"error": {"message": "No."}})
    check = work(make_check(editor, agent))
    client.force_login(editor.user)
    assert f"/runs/{check.id}/resume" in client.get(f"/judge-checks/{check.id}").text
    client.post(f"/runs/{check.id}/resume")
    model.judge = None
    assert work(check).status == "completed"
    assert "/resume" not in client.get(f"/judge-checks/{check.id}").text


def test_a_viewer_reads_opinions_and_has_no_controls(client, editor, viewer, agent, model, work):
    make_kept_case(editor, agent)
    result, check = work(make_replay(editor, agent)).results.get(), work(make_check(editor, agent))
    call("opinions.create", editor, resultId=result.id, agrees=False)
    client.force_login(viewer.user)
    addresses = (f"/replays/{result.run_id}", f"/judge-checks/{check.id}", f"/agents/{agent.id}/judge")
    pages = [client.get(address).text for address in addresses]
    assert "Editor: en desacuerdo" in pages[0] and f'#{result.id}">¿Tienen cita en la Norte?' in pages[2]
    assert not any(control in page for page in pages for control in ("/opinion", "/judge/check", "/delete"))
    assert client.post(f"/results/{result.id}/opinion?agrees=true").status_code == 403


@pytest.mark.parametrize("address", ["/replays/{replay}", "/judge-checks/{check}?all", "/agents/{agent}/judge"])
def test_queries_do_not_grow_with_rows(client, editor, agent, model, work, address):
    client.force_login(editor.user)
    counts = []
    for cases in (1, 1, 3):
        for _ in range(cases):
            make_kept_case(editor, agent)
        replay, check = work(make_replay(editor, agent)), work(make_check(editor, agent))
        for result in replay.results.all():
            call("opinions.create", editor, resultId=result.id, agrees=False)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address.format(replay=replay.id, check=check.id, agent=agent.id)).status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[2]
