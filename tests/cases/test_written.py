import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from evals.cases.models import Case, wording
from evals.cases.operations import digest_of, list_cases, update_case
from evals.cases.views.editor import EDITED
from raiz.conversations.operations.conversations import delete_conversation
from raiz.workspaces.operations.credentials import create_key
from tests.edge import call
from tests.factories import SLOTS_TOOL, bot, contact, make_agent, make_kept_case, make_replay, make_written_case
from tests.scripted_model import BAD, Calls

CASES = "/v1/raiz/eval-cases"


@pytest.fixture
def agent(editor):
    return make_agent(editor, integrationSkills=[SLOTS_TOOL])


@pytest.fixture
def body(agent):
    return {"agentId": agent.id, "key": "sur", "history": [contact("¿Hay en la Sur?")], "checks": [{"says": "Sur"}]}


def test_a_known_key_replaces_its_case_and_keeps_its_status(api, body):
    made = api.post(CASES, body | {"status": "kept", "tags": ["Sedes", "sedes"]})
    again = api.post(CASES, body | {"name": "Sede Sur"})
    assert (made.status_code, made.json()["tags"], made.json()["conversationId"]) == (201, ["sedes"], None)
    assert (again.status_code, again.json()["id"], again.json()["status"], again.json()["tags"]) == (
        200,
        made.json()["id"],
        "kept",
        [],
    )


def test_a_case_can_be_read_and_sent_back_unchanged(api, body):
    history = [contact("Hola"), bot("", toolCalls=[{"name": "a", "result": 1}]), contact("¿Y?")]
    checks = [{"neverCalls": {"name": "a", "arguments": {"b": 1}}}, {"handsOver": False}]
    case = api.post(
        CASES,
        body | {"history": history, "checks": checks, "now": "2027-01-04T09:00:00-05:00", "contact": {"name": "Ana"}},
    ).json()
    assert case["checks"] == checks
    assert api.patch(f"{CASES}/{case['id']}", case).json() == case


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"checks": []}, "expectation"),
        ({"history": None}, "history"),
        ({"history": [contact("Hola"), bot("Hola")]}, "history"),
        ({"history": [contact("Hola")] * 101}, "history"),
        ({"checks": [{"says": "a", "neverSays": "b"}]}, "checks"),
        ({"checks": [{"neverSays": "\u200b \u2060"}]}, "checks"),
        ({"checks": [{"sais": "a"}]}, "checks"),
        ({"checks": [{"matches": r"(a)\1"}]}, "checks"),
        ({"checks": [{"says": "a"}] * 31}, "checks"),
        ({"key": "con espacio"}, "key"),
        ({"tags": ["a,b"]}, "tags"),
    ],
)
def test_a_bad_case_is_refused_by_field(api, body, change, field):
    refusal = api.post(CASES, body | change)
    assert (refusal.status_code, list(refusal.json()["error"]["details"]), Case.objects.count()) == (400, [field], 0)


def test_an_edit_cannot_leave_a_case_with_nothing_to_pass(api, editor, agent):
    case = make_written_case(editor, agent, checks=[{"says": "Sur"}])
    assert api.patch(f"{CASES}/{case.id}", {"checks": []}).status_code == 400
    assert Case.objects.get().checks == [{"says": "Sur"}]


@pytest.mark.parametrize(
    ("scopes", "status"), [(["agents:write", "conversations:read"], 201), (["agents:read", "conversations:write"], 403)]
)
def test_writing_a_case_takes_the_right_to_change_agents(make_key, body, scopes, status):
    assert make_key(scopes).post(CASES, body, format="json").status_code == status


@pytest.fixture
def make_key(admin):
    return lambda scopes: APIClient(
        HTTP_AUTHORIZATION=f"Bearer {create_key(admin, name='a', scopes=[f'raiz:{one}' for one in scopes])[1]}"
    )


def test_only_a_case_with_no_conversation_is_deleted(api, editor, agent):
    cases = make_written_case(editor, agent, expectation="Saludar."), make_kept_case(editor, agent)
    assert [api.delete(f"{CASES}/{case.id}").status_code for case in cases] == [204, 409]


def test_names_and_tags_are_no_part_of_a_wording_and_checks_are(editor, agent):
    case = make_written_case(editor, agent, checks=[{"says": "Sur"}], now="2027-01-04T09:00:00-05:00")
    assert wording(update_case(editor, case.id, name="Otro", tags=["a"], key="b", status="open")) == wording(case)
    assert wording(update_case(editor, case.id, checks=[{"says": "Norte"}])) != wording(case)


def test_cases_are_found_by_tag_and_by_words_and_changed_together(editor, agent):
    pain = make_written_case(editor, agent, "Me duele el pecho", expectation="Atención ya.", tags=["urgencias"])
    stored = make_kept_case(editor, agent)
    assert list_cases(editor, q="ATENCION pecho").rows == list_cases(editor, tag="Urgencias").rows == [pain]
    assert (list_cases(editor, q="norte").rows, list_cases(editor, tag="urgen").rows) == ([stored], [])
    call("evalCases.updateMany", editor, caseIds=[pain.id, stored.id], status="dismissed", addTags=["viejo"])
    assert list_cases(editor, tag="viejo", status="dismissed").rows == [stored, pain]


@pytest.mark.parametrize(
    ("fields", "verdict", "judged"),
    [
        ({"checks": [{"calls": {"name": "buscar_cupos"}}]}, "passed", 0),
        ({"checks": [{"says": "lunes"}], "expectation": "Ofrecer un día."}, "failed", 0),
        ({"checks": [{"says": "jueves"}], "expectation": BAD}, "failed", 1),
        ({"checks": [{"neverCalls": {"name": "agendar"}}], "expectation": "Ofrecer un día."}, "error", 0),
    ],
)
def test_code_decides_before_any_judge(editor, agent, model, work, fields, verdict, judged):
    model.agent = [Calls("buscar_cupos"), "Hay el jueves."]
    make_written_case(editor, agent, **fields)
    result = work(make_replay(editor, agent)).results.get()
    assert (result.verdict, len(model.prompts("judge")), len(result.check_results)) == (verdict, judged, 1)


def test_a_written_case_sets_the_clock_and_answers_tools_from_its_own_results(editor, agent, model, work, client):
    model.agent = [Calls("buscar_cupos"), "Hay el jueves."]
    added = [{"name": "buscar_cupos", "result": "CUPO-DEL-CASO"}]
    make_written_case(editor, agent, checks=[{"says": "jueves"}], toolResults=added, now="2031-03-05T12:00:00Z")
    run = work(make_replay(editor, agent))
    assert "2031" in model.prompts("agent")[0] and "CUPO-DEL-CASO" in model.prompts("agent")[1]
    client.force_login(editor.user)
    assert "Dijo «jueves»" in client.get(reverse("replays:results", args=[run.id])).text


def test_erasure_takes_what_checks_quoted(admin, agent, model, work, api):
    case = make_kept_case(admin, agent, name="De Ana", checks=[{"neverSays": "Ana"}])
    run = work(make_replay(admin, agent))
    assert "Ana" in str(list(run.results.values()))
    delete_conversation(admin, case.conversation_id)
    assert "Ana" not in str(list(run.results.values()))


def test_saving_the_editor_untouched_keeps_the_wording(client, editor, agent):
    checks = [{"calls": {"name": "buscar_cupos", "arguments": {"sede": 7}}}]
    case = make_written_case(editor, agent, "Hola", checks=checks, now="2027-01-04T09:00:30Z")
    typed = {
        **{"seen": digest_of(case, EDITED), "name": "Siete", "now": "2027-01-04T09:00"},
        **{"say.0.role": "contact", "say.0.text": "Hola", "check.0.kind": "calls", "check.0.tool.0": "buscar_cupos"},
        **{"check.0.arg.sede": "7", "check.0.stored": '{"calls": {"name": "buscar_cupos", "arguments": {"sede": 7}}}'},
    }
    client.force_login(editor.user)
    assert client.post(reverse("cases:edit", args=[case.id]), typed).status_code == 204
    assert (Case.objects.get().name, wording(Case.objects.get())) == ("Siete", wording(case))
