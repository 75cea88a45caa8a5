"""From a bad reply to a published fix, as the team does it."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from evals.cases.models import Case
from evals.cases.operations import sample_cases
from evals.runs.replays.views.results import DRAWN_AT_ONCE
from raiz.agents.operations.agents import get_agent
from tests.edge import call
from tests.factories import (
    EXPECTATION,
    SLOTS_TOOL,
    bot,
    contact,
    make_agent,
    make_case,
    make_conversation,
    make_kept_case,
    make_replay,
)
from tests.scripted_model import BAD, REPLY, Calls

MARKUP = "¿Hay cita <b>hoy</b> en la Norte?"
WAYS_TO_CHANGE = "textarea, [hx-post], [hx-target='#dialog-host'], [href*=imports]"
SLOW = 20_000  # For what waits on a run or on a poll.


@pytest.fixture
def agent(editor):
    return make_agent(editor, integrationSkills=[SLOTS_TOOL], settings={"evalGate": True})


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_feedback_becomes_a_case_a_proposal_and_a_version_that_passed_the_gate(
    page, editor, agent, model, background_worker, assert_accessible
):
    make_conversation(editor, agent, [contact(MARKUP), bot("No quedan cupos.")], contact={"name": "Ana Rojas"})
    make_conversation(editor, agent, [contact("Buenas"), bot("Hola")], contact={"name": "Luis Mora"})
    dialog, detail = page.get_by_role("dialog"), page.locator("#detail")

    page.goto(reverse("conversations:list", args=[agent.id]))
    page.get_by_role("searchbox").fill("norte")
    expect(page.locator("[data-row]")).to_have_text(["Ana Rojas"])
    page.get_by_role("link", name="Ana Rojas").click()
    expect(detail).to_contain_text(MARKUP)
    assert_accessible(page)
    button(page, "Incompleta").click()
    dialog.get_by_label("Expectativa").fill("Ofrecerle otra sede a Ana Rojas.")
    assert_accessible(page)
    button(dialog, "Guardar comentario").click()

    page.get_by_role("link", name="Caso por revisar").click()
    expect(detail).to_contain_text("La expectativa parece contener datos personales")
    assert_accessible(page)
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(EXPECTATION)
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    expect(page.get_by_text("Nada por revisar")).to_be_visible()
    assert Case.objects.values_list("status", "expectation").get() == ("kept", EXPECTATION)

    page.get_by_role("link", name="Conservados").click()
    page.get_by_label("Expectativa").fill(f"{EXPECTATION} Sin guardar.")
    button(page, "Proponer mejora").click()
    expect(dialog).to_contain_text(f"{EXPECTATION} Sin guardar.")
    assert_accessible(page)
    button(dialog, "Redactar y probar").click()
    expect(page.get_by_text("Todos pasaron")).to_be_visible(timeout=SLOW)
    expect(page.locator(".result-reply")).to_contain_text(["No quedan cupos.", REPLY])
    guidance = page.locator(".diff ins").last.inner_text()
    button(page, "Aplicar al borrador").click()
    expect(page.get_by_text("no necesita otra")).to_be_visible()
    assert_accessible(page)

    button(page, "Revisar y publicar").click()
    expect(dialog).to_contain_text("1 de 1")
    make_kept_case(editor, agent)  # A colleague keeps one more while the dialog is open.
    button(dialog, "Publicar").click()
    expect(dialog.get_by_role("alert")).to_contain_text("no han pasado con este cambio")
    expect(button(dialog, "Publicar")).to_have_count(0)
    assert get_agent(editor, agent.id).live.number == 1
    assert_accessible(page)

    model.agent = [BAD, REPLY]
    button(dialog, "Reproducir el caso que falta").click()
    expect(dialog.get_by_role("link", name="Ver qué corregir")).to_be_visible(timeout=SLOW)
    assert_accessible(page)
    button(dialog, "Repetir el caso 4 veces").click()
    expect(dialog).to_contain_text("Pasó 4 de 5 intentos", timeout=SLOW)
    expect(dialog.get_by_role("alert")).to_have_count(0)
    assert len(model.prompts("agent")) == 6
    button(dialog, "Publicar").click()
    expect(page.get_by_text("Publicado como versión 2")).to_be_visible()
    expect(page.get_by_text("Publicada", exact=True)).to_be_visible()
    assert guidance.strip() in get_agent(editor, agent.id).content.instructions


def test_a_queue_takes_one_key_a_case_and_loses_nothing_typed(page, editor, agent):
    for text in ("Uno", "Dos", "Tres"):
        make_conversation(editor, agent, [contact(text), bot("No.")], status="closed")
    sample_cases(editor, agent_id=agent.id, count=3)
    page.goto(reverse("cases:queue", args=[agent.id]))
    rows, expectation = page.locator("[data-row]"), page.get_by_label("Expectativa")

    page.keyboard.press("c")
    expect(page.get_by_text("o indica que esta respuesta estuvo bien")).to_be_visible()
    expect(expectation).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    expect(rows).to_have_count(2)

    expectation.fill("A medio escribir")
    rows.last.click()
    button(page.get_by_role("alertdialog"), "Volver").click()
    page.once("dialog", lambda leaving: leaving.dismiss())
    page.get_by_role("link", name="Conservados").click()
    expect(expectation).to_have_value("A medio escribir")
    page.keyboard.press("d")
    expect(rows).to_have_count(1)
    assert list(Case.objects.order_by("-id").values_list("status", flat=True)) == ["kept", "dismissed", "open"]


def test_the_inbox_follows_what_arrives_and_puts_first_who_waits(page, editor, agent):
    ana = make_conversation(editor, agent, contact={"name": "Ana"})
    page.clock.install()
    page.goto(reverse("conversations:show", args=[ana.id]))
    make_conversation(editor, agent, contact={"name": "Luis"}, handedOff=True)
    make_conversation(editor, agent, contact={"name": "Rosa"})
    page.clock.run_for(9000)
    expect(page.locator("[data-row]")).to_have_text(["Luis", "Rosa", "Ana"])
    call("conversations.addMessage", editor, ana.id, **contact("¿Siguen ahí?"))
    page.clock.run_for(5000)
    expect(page.locator("#detail")).to_contain_text("¿Siguen ahí?")

    page.clock.run_for(9000)
    expect(page.locator("[data-row]")).to_have_text(["Luis", "Ana", "Rosa"])  # After who waits, the latest message.
    page.get_by_role("link", name="Ana").focus()
    page.keyboard.press("ArrowUp")
    expect(page.get_by_role("heading", name="Luis")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Ana")).to_be_visible()


def test_a_call_with_no_result_gets_one_and_the_next_replay_shows_the_case_fixed(
    page, editor, agent, model, background_worker, assert_accessible
):
    def reply(request):
        last = request["messages"][-1]
        if last["role"] != "tool":
            return Calls("buscar_cupos", {"sede": "Sur"})
        return REPLY if "el jueves" in last["content"] else BAD

    model.agent = reply
    make_kept_case(editor, agent)
    page.goto(reverse("replays:results", args=[make_replay(editor, agent).id]))
    dialog = page.get_by_role("dialog")
    button(page, "Agregar un resultado al caso").click()
    dialog.get_by_label("Qué respondería la herramienta").fill("Hay uno el jueves.")
    assert_accessible(page)
    button(dialog, "Agregar el resultado").click()
    button(page, "Reproducir de nuevo").click()
    button(dialog, "Reproducir de nuevo").click()
    expect(page.get_by_text("Todos pasaron")).to_be_visible(timeout=SLOW)
    expect(page.get_by_text("Resultado del caso")).to_be_visible()

    page.get_by_role("link", name="Comparar").click()
    expect(page.get_by_role("heading", name="1 caso que fallaba ahora pasa")).to_be_visible()
    page.get_by_text("Caso editado", exact=True).click()
    assert_accessible(page)


def test_a_viewer_reads_every_screen_of_the_loop_and_is_offered_no_change(
    open_page, editor, viewer, agent, model, background_worker, assert_accessible
):
    kept = make_kept_case(editor, agent, toolResults=[{"name": "buscar_cupos", "arguments": {}, "result": "Nada"}])
    waiting = make_case(editor, make_conversation(editor, agent))
    call("drafts.update", editor, agent.id, instructions="Otras.")
    run = make_replay(editor, agent, feedbackCaseId=kept.id)
    page = open_page(viewer, viewport={"width": 390, "height": 844})
    for url, text in [
        (reverse("replays:results", args=[run.id]), "Todos pasaron"),
        (reverse("conversations:list", args=[agent.id]), "No quedan cupos."),
        (reverse("conversations:show", args=[kept.conversation_id]), "Caso conservado"),
        (reverse("cases:show", args=[agent.id, kept.id]), EXPECTATION),
        (reverse("cases:show", args=[agent.id, waiting.id]), EXPECTATION),
    ]:
        page.goto(url)
        expect(page.get_by_text(text).locator("visible=true").first).to_be_visible(timeout=SLOW)
        expect(page.locator("main").locator(WAYS_TO_CHANGE)).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)


def test_the_last_cases_of_a_long_replay_are_fetched_when_they_are_opened(page, editor, agent, model, work):
    for _ in range(DRAWN_AT_ONCE + 1):
        make_kept_case(editor, agent)
    page.goto(reverse("replays:results", args=[work(make_replay(editor, agent)).id]))
    last = page.locator(".result").last
    expect(last).not_to_contain_text(REPLY)
    last.locator("summary").click()
    expect(last).to_contain_text(REPLY)
    expect(last.get_by_role("link", name="Abrir el caso")).to_be_visible()
