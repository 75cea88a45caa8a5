import json

import pytest
from django.urls import reverse

from raiz.agents.content_input import ContentInput
from raiz.agents.models import Agent, Draft
from raiz.agents.operations.resources import mark_of
from raiz.agents.problems import ToolHasNoAddress, draft_problems
from raiz.agents.publishing import go_live
from raiz.agents.serializers import AgentOutput, DraftOutput
from raiz.agents.views import tool_form
from raiz.common.errors import InvalidInput
from raiz.conversations.models import Origin
from raiz.conversations.operations import turns
from raiz.runtime.content import Content, Tool
from raiz.runtime.transcript import Contact
from raiz.web.serializers import validated
from tests.factories import FLOW, SLOTS_TOOL, make_agent

READS = SLOTS_TOOL | {"request": {"url": "https://agenda.example/cupos/{sede}"}}
STRICT = {
    "type": "object",
    "properties": {
        "sede": {"type": "string", "enum": ["Norte, piso 2", "Sur"], "description": "Dónde"},
        "fecha": {"type": "string", "format": "date"},
        "minutos": {"type": "integer", "enum": [30, 60]},
        "nota": {"type": ["string", "null"]},
    },
    "required": ["fecha", "sede"],
    "additionalProperties": False,
}


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW, integrationSkills=[READS])


@pytest.fixture
def post(client, editor, agent):
    client.force_login(editor.user)
    return lambda data, end="": client.post(reverse("agents:add_resource", args=[agent.id, "tools"]) + end, data)


def drafted(agent, **fields):
    if fields:
        Draft.objects.filter(agent=agent).update(candidate=fields)
    return Agent.objects.get(pk=agent.pk)


def tools_of(agent):
    return drafted(agent).draft.content.integration_skills


def refusal(tool):
    with pytest.raises(InvalidInput) as raised:
        validated(ContentInput, {"integrationSkills": [tool]})
    return raised.value


def test_a_default_is_not_handed_back_so_a_changed_method_needs_a_choice(agent):
    spelt_out = drafted(agent, integrationSkills=[READS | {"inSimulation": "call", "description": "Otra"}])
    for content in (AgentOutput(agent).data, DraftOutput(spelt_out.draft).data["candidate"]):
        (tool,) = content["integrationSkills"]
        tool["request"]["method"] = "POST"
        assert refusal(tool).details["integrationSkills"][0].startswith("[0].inSimulation: ")
    assert Tool.model_validate(tool | {"inSimulation": "call"}).model_dump()["inSimulation"] == "call"
    assert tool_form.values_of(agent.content.integration_skills[0])["inSimulation"] == ""


@pytest.mark.parametrize(
    "request_fields",
    [
        {"url": "https://a.example/{{contact.email}}"},
        {"headers": {"X-Key": "{{secrets.K}}"}},
        {"method": "POST", "body": {"a": [{"b": "{{phone}}"}]}},
        {"body": {"a": 1}},
    ],
)
def test_what_cannot_be_sent_is_refused_and_a_screen_is_shown_no_path(request_fields):
    error = refusal(READS | {"request": READS["request"] | request_fields, "inSimulation": "call"})
    assert "[0].request" in error.message and "request" not in error.plain_message


def test_stored_content_that_breaks_a_newer_rule_opens_and_does_not_block_other_tools(agent, post):
    old = READS | {"description": "x" * 6000, "request": {"url": "https://a.example/", "headers": {"A": "{{b}}"}}}
    assert "{{b}}" in draft_problems(drafted(agent, integrationSkills=[old]))[0].message
    assert post({"name": "otra"}).status_code == 204
    assert [tool.name for tool in tools_of(agent)] == ["buscar_cupos", "otra"]


def test_warnings_name_their_tool_or_step_and_block_nothing(client, editor, agent):
    editor.workspace.secrets.create(name="AGENDA", host="agenda.example", value="x")
    editor.workspace.secrets.create(name="AJENO", host="otro.example", value="x")
    headers = {name: "{{secret." + name + "}}" for name in ("AGENDA", "AJENDA", "AJENO")}
    tool = READS | {"request": {"url": "https://agenda.example/{sede}/{dia}", "headers": headers}}
    lost = {"id": "suelto", "type": "step", "instructions": "x"}
    edges = [*FLOW["edges"], {"from": "suelto", "to": "fin", "condition": "x"}]
    agent = drafted(agent, integrationSkills=[tool], flow=FLOW | {"nodes": [*FLOW["nodes"], lost], "edges": edges})
    step, *of_tool = found = draft_problems(agent)
    assert step.node_id == "suelto" and not any(problem.blocks_publishing for problem in found)
    assert all(word in problem.message for word, problem in zip(["AJENDA", "AJENO", "{dia}"], of_tool, strict=True))
    client.force_login(editor.user)
    assert "AJENDA" in client.get(reverse("publishing:dialog", args=[agent.id])).text
    assert go_live(editor, agent, agent.draft.content, None, None)


def test_a_sample_cannot_be_published_to_a_number(editor, agent):
    agent = drafted(agent, integrationSkills=[READS, {"name": "agendar"}])
    assert draft_problems(agent) == []
    agent.channels.create(workspace=editor.workspace, phone_number_id="1")
    assert [(problem.tool, problem.blocks_publishing) for problem in draft_problems(agent)] == [("agendar", True)]
    with pytest.raises(ToolHasNoAddress) as raised:
        go_live(editor, agent, agent.draft.content, None, None)
    assert raised.value.details == {"tools": ["agendar"]}


@pytest.mark.parametrize("origin", [Origin.LIVE, Origin.PLAYGROUND])
def test_only_live_traffic_gives_tools_a_real_contact(editor, agent, model, origin):
    real = {"phone": "+573001234567", "name": "Ana"}
    chat = agent.conversations.create(workspace=editor.workspace, origin=origin, contact=real, next_position=1)
    chat.messages.create(role="contact", text="Hola", position=0)
    expected = Contact(chat.id, **real) if origin == Origin.LIVE else Contact.for_tests(chat.id)
    assert turns.begin_turn(chat).contact == expected


@pytest.mark.parametrize(
    ("schema", "view"),
    [
        (STRICT, "rows"),
        ({"type": "object"}, "rows"),
        ({"type": "object", "properties": {"a": {"type": "string", "description": "Dos\nlíneas"}}}, "schema"),
        ({"type": "object", "properties": {"a": {"type": "string", "enum": [" x"]}}}, "schema"),
        ({"type": "object", "properties": {"a": True}, "required": ["b"]}, "schema"),
    ],
)
def test_a_tool_that_is_opened_and_saved_keeps_its_hash(schema, view):
    request = {"method": "PUT", "url": "https://a.example/", "body": {"a": "12", "b": 12, "c": "{{contact.phone}}"}}
    tool = Tool(name="t", parameters=schema, request=request, sample_result="[no es JSON", in_simulation="call")
    values = tool_form.values_of(tool)
    before, after = (Content(instructions="x", integration_skills=[t]) for t in (tool, tool_form.tool_from(values)))
    assert (values["view"], after.sha256) == (view, before.sha256)


def rows(*typed):
    return {"name": "t", "view": "rows"} | dict(zip(tool_form.PARAMETER_COLUMNS, zip(*typed, strict=True), strict=True))


def test_rows_make_a_schema(agent, post):
    post(rows((" sede ", "string", "yes", "Norte, Sur,", "Dónde", ""), ("horas", "number", "", "1,5; 2", "", "")))
    assert tools_of(agent)[1].parameters == {
        "type": "object",
        "properties": {
            "sede": {"type": "string", "description": "Dónde", "enum": ["Norte", "Sur"]},
            "horas": {"type": "number", "enum": [1.5, 2]},
        },
        "required": ["sede"],
    }


@pytest.mark.parametrize(
    "typed",
    [[("a", "integer", "", "uno", "", "")], [("", "string", "", "", "Dónde", "")], [("a", "string", *[""] * 4)] * 2],
)
def test_a_bad_row_is_explained_and_kept(post, typed):
    page = post(rows(*typed))
    assert list(page.context["form"].errors) == ["parameters"] and len(page.context["parameters"]) == len(typed)


def test_a_complaint_in_the_form_has_no_path(post):
    page = post({"name": "t", "method": "GET", "url": "https://a.example", "headerName": "A", "headerValue": " "})
    assert list(page.context["form"].errors) == ["headers"] and "headers.A" not in page.text


FLAT = [{"name": "buscar_cupos", "description": "Nueva", "parameters": STRICT}, {"name": "cancelar", "strict": True}]
NESTED = [{"type": "function", "function": function} for function in FLAT]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(NESTED),
        json.dumps([{"type": "function"} | function for function in FLAT]),
        json.dumps({"model": "gpt", "tools": NESTED}),
        f"```json\n{json.dumps(NESTED)[1:-1]},\n```",
    ],
)
def test_pasted_definitions_add_tools_and_keep_addresses(agent, post, text):
    assert post({"definitions": text}, "?paste").status_code == 204
    known, new = tools_of(agent)
    assert (known.description, known.parameters, known.request.url) == ("Nueva", STRICT, READS["request"]["url"])
    assert new == Tool(name="cancelar")


@pytest.mark.parametrize(
    "text", ["", "[{", "[1]", '{"type": "web_search"}', '[{"name": "a"}, {"name": "a b"}]', json.dumps(FLAT * 2)]
)
def test_one_bad_definition_adds_none(agent, post, text):
    assert list(post({"definitions": text}, "?paste").context["form"].errors) == ["definitions"]
    assert [mark_of(tool) for tool in tools_of(agent)] == [mark_of(agent.content.integration_skills[0])]
