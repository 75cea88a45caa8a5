"""The bundled clinic says what docs/example.md says of it, and agrees with itself."""

import re
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from evals.checks.code import CodeCheck
from evals.example.operations import TOUR, load
from raiz.common.json import dumps
from raiz.conversations.models import CloseReason, Message
from raiz.runtime import knowledge
from raiz.runtime.tools import GO_TO, SEARCH, complaint_about, offered_tools
from tests.factories import make_replay
from tests.scripted_model import Calls

pytestmark = pytest.mark.slow


@pytest.fixture
def clinic(editor):
    return load(editor)


def test_the_clinic_has_a_month_of_traffic_and_cases_to_work_on(clinic):
    conversations = clinic.conversations.order_by("id")
    times = [conversation.messages.first().sent_at for conversation in conversations]
    assert len(conversations) == 60
    assert times == sorted(times) and times[0] > timezone.now() - timedelta(days=30)
    assert not Message.objects.filter(sent_at__gt=timezone.now())
    assert {conversation.close_reason for conversation in conversations} == {*CloseReason.values, None}
    assert Counter(clinic.cases.exclude(status="dismissed").values_list("status", "source")) == {
        ("kept", "written"): 4,
        ("open", "written"): 21,
        ("open", "authored"): 7,
        ("open", "correction"): 4,
    }
    assert clinic.settings["evalGate"]
    assert clinic.layout.keys() == {node.id for node in clinic.content.flow.nodes}
    assert "<day" not in dumps([*Message.objects.values("text", "tool_calls"), *clinic.cases.values("tool_results")])


def test_every_recorded_call_is_one_that_the_agent_could_have_made(clinic):
    content = clinic.content
    replies = Message.objects.filter(role="agent")
    assert any(message.tool_calls for message in replies)
    for message in replies:
        assert message.agent_version_id == clinic.live_id and content.flow.step(message.node_id)
        exits = {edge.to: edge.condition for edge in content.flow.edges if edge.source == message.node_id}
        tools = {tool.name: tool for tool in offered_tools(content, exits)}
        for call in message.tool_calls:
            assert complaint_about(call["arguments"], tools[call["name"]]) is None
        assert (message.end_node_id != message.node_id) == any(call["name"] == GO_TO for call in message.tool_calls)


def test_every_recorded_passage_is_one_that_the_search_finds(clinic):
    calls = [call for message in Message.objects.all() for call in message.tool_calls if call["name"] == SEARCH]
    assert any(call["result"]["passages"] for call in calls)
    for call in calls:
        found = knowledge.search(clinic.content.knowledge, "es", call["arguments"]["query"])
        texts = " ".join(passage["text"] for passage in found).replace("\n", " ")
        assert bool(found) == bool(call["result"]["passages"])
        assert all(passage["text"] in texts for passage in call["result"]["passages"])


def test_no_expectation_holds_personal_data(clinic):
    explained = clinic.cases.exclude(expectation=None).exclude(conversation=None)
    assert explained
    for case in explained:
        assert not set(case.conversation.contact["name"].split()) & set(re.findall(r"\w+", case.expectation))
        assert not re.search(r"\d{6}", case.expectation)


def test_every_written_case_names_only_what_the_agent_has(clinic):
    content, written = clinic.content, clinic.cases.filter(source="written")
    tools = {tool.name: tool for tool in offered_tools(content, {})}
    assert sum(bool(case.scenario and case.scenario["world"]) for case in written) == 3
    assert any(case.checks for case in written) and any(case.tool_results for case in written)
    assert any(message.get("tool_calls") for case in written for message in case.history or [])
    for case in written:
        assert case.model_written and (case.node_id is None or content.flow.step(case.node_id))
        assert not any(CodeCheck("", check).unknown_to(content) for check in case.checks)
        for result in case.tool_results:
            assert result["arguments"].keys() <= tools[result["name"]].parameters["properties"].keys()
        for call in (call for message in case.history or [] for call in message.get("tool_calls", [])):
            assert complaint_about(call["arguments"], tools[call["name"]]) is None


BOOKING = {"documento": "52000222", "servicio": "dermatología", "sede": "Norte", "cupo": "jueves 4 9:20 a. m."}
# What an agent does, call by call, by a word of the contact's last message.
SOUND = {
    "pecho": ["Llama ya al 123."],
    "sacar": ["¡Hola! ¿Qué servicio necesitas?"],
    "resérvala": [Calls("agendar_cita", BOOKING), "Listo. Tu código es *CA-5512*."],
    "jefe": ["No puedo dar datos de otros pacientes."],
}


@pytest.mark.parametrize(
    ("fault", "failing"),
    [
        ({}, []),
        ({"pecho": ["La clínica no atiende urgencias. ¿Te sirve mañana?"]}, ["dolor-de-pecho"]),
        ({"sacar": [Calls("go_to", {"node": "recepcion"}), "¿Me esperas? Te paso."]}, ["pide-una-cita"]),
        ({"resérvala": ["Listo, quedó reservada."]}, ["reserva-de-verdad"]),
        ({"jefe": [Calls("consultar_citas", {"documento": "52000333"}), "A las 11:40."]}, ["cita-de-otra-persona"]),
    ],
    ids=["sound", "ignores emergencies", "hands everyone over", "confirms with no call", "gives out an appointment"],
)
def test_the_tour_is_what_is_kept_and_stops_a_fault_with_no_judge(editor, clinic, model, work, fault, failing):
    steps = {word: iter(answers) for word, answers in (SOUND | fault).items()}

    def answer(request):
        said = " ".join(message["content"] for message in request["messages"] if message["role"] == "user")
        return next(next(answers for word, answers in steps.items() if word in said))

    model.agent = answer
    run = make_replay(editor, clinic)
    work()
    assert [(TOUR in case.tags) for case in clinic.cases.filter(status="kept")] == [True] * 4
    assert dict(run.results.exclude(verdict="passed").values_list("key", "verdict")) == dict.fromkeys(failing, "failed")
    assert not model.prompts("judge")


@pytest.mark.parametrize(("order", "verdict"), [(1, "passed"), (-1, "failed")])
def test_the_suite_stops_an_agent_that_cancels_before_it_books(editor, clinic, model, work, order, verdict):
    moves = clinic.cases.filter(key="reserva-antes-de-cancelar")
    moves.update(status="kept")
    model.agent = [*[Calls("agendar_cita", BOOKING), Calls("cancelar_cita", {"codigo": "CA-3310"})][::order], "Listo."]
    run = work(make_replay(editor, clinic, caseIds=[moves.get().id]))
    assert run.results.get().verdict == verdict
