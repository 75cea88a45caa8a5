from tests.edge import call
from tests.factories import make_evaluation, make_kept_case, make_replay


def test_each_dialog_that_starts_a_run_has_its_estimate(client, editor, outsider, agent, priced, work):
    case = make_kept_case(editor, agent)
    run = work(make_replay(editor, agent))
    call("drafts.update", editor, agent.id, instructions="Ofrece otra sede.")
    client.force_login(editor.user)
    dialogs = [
        (f"/replays/{run.id}/again", f"/replays/{run.id}/estimate", 6),
        (f"/cases/{case.id}/propose", f"/cases/{case.id}/estimate", 3),
        (f"/agents/{agent.id}/publish", f"/agents/{agent.id}/standing/estimate", 6),
    ]
    for dialog, estimate, calls in dialogs:
        assert estimate in client.get(dialog).text
        assert f"aprox. {calls} llamadas" in client.post(estimate, {"repeats": 3}).text
    for dialog, _, _ in dialogs[:2]:
        client.post(dialog, {"maxCostUsd": "0.5", "maxTokens": ""})
        assert agent.runs.latest("id").max_cost_usd == 0.5
    client.force_login(outsider.user)
    assert {client.post(estimate).status_code for _, estimate, _ in dialogs} == {404}


def test_a_form_that_is_not_ready_has_no_estimate_and_no_error(client, editor, agent, priced):
    client.force_login(editor.user)
    for typed in ({}, {"origin": "replay"}, {"origin": "live", "count": "other", "otherCount": "x"}):
        answer = client.post(f"/agents/{agent.id}/estimates/new-run", typed)
        assert "cuando hay algo que ejecutar" in answer.text


def test_the_dialogs_that_repeat_a_run_keep_its_cap_and_show_an_estimate(client, editor, agent, priced, work):
    make_kept_case(editor, agent)
    replay, evaluation = (work(make(editor, agent, maxCostUsd=1.125)) for make in (make_replay, make_evaluation))
    client.force_login(editor.user)
    for dialog in (f"/replays/{replay.id}/again", f"/runs/{evaluation.id}/repeat"):
        assert 'value="1.125"' in client.get(dialog).text
        client.post(dialog, {"maxCostUsd": "0,05", "maxTokens": ""})
        assert agent.runs.latest("created_at").max_cost_usd == 0.05
    assert "llamadas" in client.post(f"/evaluations/{evaluation.id}/repeat/estimate").text


def test_a_form_warns_of_a_cap_far_below_its_estimate(client, editor, agent, priced):
    cases = [make_kept_case(editor, agent).id for _ in range(4)]
    client.force_login(editor.user)

    def warns(**cap):
        typed = {"origin": "replay", "caseIds": cases, **cap}
        return 'id="low-cap"' in client.post(f"/agents/{agent.id}/estimates/new-run", typed).text

    assert warns(maxCostUsd="0,05") and warns(maxTokens="100")
    assert not (warns() or warns(maxCostUsd="50") or warns(maxCostUsd="mucho"))


def test_the_panel_says_that_a_run_stopped_at_its_cap(client, editor, agent, model, work):
    work(make_evaluation(editor, agent, maxTokens=1))
    client.force_login(editor.user)
    assert "Se detuvo en su tope" in client.get(f"/agents/{agent.id}/evaluations", headers={"HX-Request": "true"}).text
