from contextlib import ExitStack

import pytest

from raiz.common.errors import InvalidInput
from raiz.llm.errors import ProviderDown
from raiz.workspaces.models import ModelConnection
from raiz.workspaces.operations.connections import (
    ConnectionForm,
    add_connection,
    choose_models,
    list_models_at,
    remove_connection,
    try_connection,
    update_connection,
)
from raiz.workspaces.providers import lineup_of
from tests.llm import stand_ins
from tests.llm.stand_ins import KEY, StandIn, completion, refused

OWN = {"kind": "compatible", "name": "own", "base_url": "http://own.example/v1", "api_key": "sk-own", "model": "qwen"}
TYPED = {"kind": "compatible", "baseUrl": "http://own.example/v1", "apiKey": "sk-own", "model": "qwen"}


def own(**changes):
    return ConnectionForm(**OWN | changes)


def lineup(admin):
    return lineup_of(admin.workspace.id)


def partial_model(request):
    """Lacks what the model's name says, or answers the status that it names."""
    model = request.body.get("model", "")
    if model.isdigit():
        return refused(int(model), "No.")
    if (model, "tools" in request.body) == ("no-tools", True) or (model == "no-schema" and "tools" not in request.body):
        return completion(content=stand_ins.REPLY)
    return stand_ins.compatible(request)


@pytest.fixture
def server():
    with ExitStack() as stack:
        stack.callback((started := StandIn(partial_model)).stop)
        yield started


@pytest.mark.parametrize(
    ("model", "problems"),
    [
        ("able", {}),
        ("no-schema", {"schema": "UNABLE"}),
        ("no-tools", {"tools": "UNABLE"}),
        ("401", {"tools": "MODEL_UNAUTHORIZED"}),
        ("404", {"tools": "MODEL_NOT_FOUND"}),
        ("429", dict.fromkeys(["tools", "history", "schema", "long_prompt"], "RATE_LIMITED")),
        ("503", {"tools": "MODEL_UNAVAILABLE"}),
    ],
)
def test_the_test_says_which_part_failed_and_saves_nothing(admin, server, model, problems):
    findings = try_connection(admin, own(base_url=server.url, api_key=KEY, model=model))
    assert {finding.ability: finding.problem for finding in findings if finding.problem} == problems
    assert not ModelConnection.objects.exists()


def test_the_page_explains_a_failed_test_and_keeps_what_was_typed(browser_of, admin, server):
    typed = TYPED | {"baseUrl": server.url, "apiKey": KEY, "model": "no-tools", "turnTimeout": "", "intent": "test"}
    text = browser_of(admin).post("/settings/model", typed).text
    assert "sin llamar a la herramienta" in text
    assert server.url in text


def test_the_pages_offer_what_the_provider_lists(browser_of, admin, server):
    page, typed = browser_of(admin), TYPED | {"baseUrl": server.url, "apiKey": KEY}
    assert 'value="large"' in page.post("/settings/model/new", typed | {"model": "", "intent": "list"}).text
    page.post("/settings/model/new", typed)
    assert 'value="large"' in page.post("/settings/model/offered", {"role": "judge", "judge.on": "compatible"}).text
    page.post("/settings/model", {"agent.on": "compatible", "judge.on": "compatible", "judge": "large"})
    assert (lineup(admin).resolve("arbolito/top"), lineup(admin).judge) == ("compatible::qwen", "compatible::large")


def test_an_address_left_in_the_hidden_field_does_not_get_a_providers_key(browser_of, admin):
    browser_of(admin).post("/settings/model", TYPED | {"kind": "anthropic"})
    assert lineup(admin).main.url == "https://api.anthropic.com"


def test_the_stored_key_is_kept_for_the_same_address_and_never_shown(browser_of, admin):
    add_connection(admin, own())
    page = browser_of(admin)
    page.post("/settings/model/on/own", TYPED | {"apiKey": "", "baseUrl": f"{OWN['base_url']}/", "model": "llama"})
    assert (lineup(admin).main.api_key, lineup(admin).judge) == ("sk-own", "own::llama")
    assert "sk-own" not in page.get("/settings/model").text + page.get("/settings/model/on/own").text


@pytest.mark.parametrize("moved", [{"base_url": "http://127.0.0.1:9/v1"}, {"kind": "groq", "base_url": ""}])
@pytest.mark.parametrize(
    "operation", [lambda admin, typed, name: update_connection(admin, name, typed), try_connection, list_models_at]
)
def test_the_stored_key_never_goes_to_another_address(admin, operation, moved, monkeypatch):
    monkeypatch.delattr("raiz.llm.probe.Transport")  # Were the rule broken, still nothing could be sent.
    add_connection(admin, own())
    with pytest.raises(InvalidInput, match="apiKey"):
        operation(admin, own(api_key="", **moved), "own")


def test_moving_to_a_server_that_needs_no_key_drops_the_stored_one(admin):
    add_connection(admin, own())
    update_connection(admin, "own", own(base_url="http://other.example/v1", api_key="", no_key=True))
    assert lineup(admin).main.api_key == ""


def test_adding_a_connection_moves_no_live_agent_unless_that_is_asked_for(admin, model):
    add_connection(admin, own())
    assert (lineup(admin).resolve("arbolito/top"), lineup(admin).judge) == ("agent", "judge")
    add_connection(admin, own(name=""), for_every_role=True)
    assert {lineup(admin).resolve("arbolito/top"), lineup(admin).judge} == {"compatible::qwen"}


def test_each_role_and_alias_means_a_connection_and_a_model(admin, model):
    add_connection(admin, own())
    chosen = {"agent": ("own", "small"), "judge": ("server", ""), "arbolito/top": ("server", "large")}
    choose_models(admin, chosen | {"transcription": ("", "whisper")})
    now = lineup(admin)
    assert (now.judge, now.customer, now.transcriber) == ("judge", "own::small", "own::whisper")
    names = ["arbolito/agile", "arbolito/top", "org/llama:8b", "server::x", "ft:gpt:org::1"]
    assert [now.resolve(name) for name in names] == [
        "own::small",
        "large",
        "own::org/llama:8b",
        "x",
        "own::ft:gpt:org::1",
    ]


def test_an_operator_turns_transcription_off_before_the_first_voice_note(admin, settings):
    settings.OPENAI_API_KEY = "sk-test"
    assert lineup(admin).transcriber == "gpt-transcribe"
    settings.RAIZ_TRANSCRIPTION_MODEL = "off"
    assert lineup(admin).transcriber == ""


def test_transcription_is_on_with_openai_until_it_is_turned_off(admin):
    add_connection(admin, ConnectionForm(api_key="sk-own"))
    assert lineup(admin).transcriber == "openai::gpt-transcribe"
    choose_models(admin, {"transcription": ("off", "")})
    add_connection(admin, ConnectionForm(api_key="sk-other"), for_every_role=True)
    assert (lineup(admin).main.name, lineup(admin).transcriber) == ("openai-2", "")


@pytest.mark.parametrize(
    "wanted",
    [{"judge": ("gone", "x")}, {"judge": ("server", "x")}, {"transcription": ("own", "")}, {"agent": ("own", "a\nb")}],
)
def test_a_choice_that_cannot_work_is_refused_beside_its_role(admin, wanted):
    add_connection(admin, own())
    with pytest.raises(InvalidInput) as refusal:
        choose_models(admin, wanted)
    assert list(refusal.value.details) == list(wanted)


def test_disconnecting_gives_the_roles_back_but_no_model_that_was_named_on_it(admin, model):
    add_connection(admin, own(), for_every_role=True)
    remove_connection(admin, "own")
    assert (lineup(admin).main.api_key, lineup(admin).judge) == ("test-key", "judge")
    with pytest.raises(ProviderDown, match="MODEL_NOT_FOUND"):
        lineup(admin).locate(lineup(admin).resolve("own::qwen"))


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"baseUrl": "ollama:11434"}, "baseUrl"),
        ({"baseUrl": "http://ollama:99999"}, "baseUrl"),
        ({"baseUrl": "http://me:secret@ollama/v1"}, "baseUrl"),
        ({"baseUrl": "", "kind": "azure"}, "baseUrl"),
        ({"kind": "openai", "apiKey": ""}, "apiKey"),
        ({"apiKey": "sk ñ"}, "apiKey"),
        ({"model": ""}, "model"),
        ({"name": "server"}, "name"),
        ({"name": "a::b"}, "name"),
        ({"maxConcurrency": 0}, "maxConcurrency"),
    ],
)
def test_a_connection_that_cannot_work_is_refused_beside_its_field(browser_of, admin, changes, field):
    form = browser_of(admin).post("/settings/model/new", TYPED | changes).context["form"]
    assert list(form.errors) == [field]
    assert not ModelConnection.objects.exists()
