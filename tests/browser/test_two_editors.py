"""Two people on one canvas or case. The merge and undo rules themselves are tested in tests/agents/js."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from raiz.agents.operations.agents import get_agent
from raiz.agents.operations.drafts import get_draft
from tests.browser.canvas import card, instructions, opened, press, saved
from tests.factories import FLOW, SLOTS_TOOL, make_agent, make_kept_case


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW)


@pytest.fixture
def ana(page, agent):
    return opened(page, agent)


@pytest.fixture
def beto(open_page, admin, agent):
    return opened(open_page(admin), agent)


@contextmanager
def slow_network(page):
    """Its canvas neither saves nor hears of anything until the block ends."""
    held, is_slow = [], True
    page.route(re.compile("/(sync|autosave)$"), lambda route: held.append(route) if is_slow else route.continue_())
    yield
    is_slow = False
    for route in held:
        route.continue_()


def write_in(page, node_id, text):
    card(page, node_id).click()
    page.locator("#node-instructions").fill(text)


def add_step(page, label):
    page.locator("#board").focus()
    press(page, "Escape", "n")
    page.keyboard.type(label)


def test_changes_merge_and_a_clash_concerns_only_what_both_changed(ana, beto, editor, agent, assert_accessible):
    expect(ana.locator("#people")).to_contain_text("Admin")
    with slow_network(beto):
        for page, who in ((ana, "Ana"), (beto, "Beto")):
            write_in(page, "saludo", f"Saludo de {who}")
            write_in(page, "agendar", f"Agenda de {who}")
            add_step(page, f"Paso de {who}")
        saved(ana, editor, agent)

    expect(beto.locator("#clashes [data-title]")).to_have_text(["Saludo · Instrucciones", "Agendar · Instrucciones"])
    expect(ana.locator(".node", has_text="Paso de")).to_have_count(2)
    assert get_draft(editor, agent.id).content.flow.node("saludo").instructions == "Saludo de Ana"
    assert_accessible(beto)
    beto.get_by_role("button", name="Usar su cambio").first.click()
    beto.get_by_role("button", name="Comparar").click()
    expect(beto.locator("#dialog del")).to_have_text("Ana")
    beto.locator("#dialog").get_by_role("button", name="Conservar el mío").click()
    nodes = saved(beto, editor, agent).content.flow.nodes
    assert [node.instructions for node in nodes[:2]] == ["Saludo de Ana", "Agenda de Beto"]
    assert {node.label for node in nodes[4:]} == {"Paso de Ana", "Paso de Beto"}

    ana.get_by_role("link", name="Admin reemplazó un cambio tuyo").click()
    ana.get_by_role("button", name="Recuperar lo que había").click()
    expect(card(beto, "agendar")).to_contain_text("Agenda de Ana")


def test_undo_takes_back_one_action_of_ones_own_and_the_name_saves_itself(ana, beto, editor, agent):
    add_step(ana, "Precios")
    press(ana, "Escape", "ArrowDown")
    write_in(ana, "saludo", "De Ana")
    beto.locator("#agent-name-field").fill("Citas del Sur ")
    card(beto, "fin").click()
    press(beto, "ArrowDown")
    write_in(beto, "agendar", "De Beto")
    expect(card(ana, "agendar")).to_contain_text("De Beto")
    expect(ana.locator("#agent-name")).to_have_text("Citas del Sur")
    layout = get_agent(editor, agent.id).layout

    ana.get_by_role("button", name="Deshacer").click()
    nodes = saved(ana, editor, agent).content.flow.nodes
    assert [node.instructions for node in nodes[:2]] == ["Pregunta qué necesita.", "De Beto"]
    assert (nodes[-1].label, get_agent(editor, agent.id).layout) == ("Precios", layout)


def test_back_shows_the_newer_text_and_restoring_wipes_no_unseen_draft(ana, beto, editor, agent):
    instructions(ana).fill("Viejo")
    saved(ana, editor, agent)
    ana.goto(f"/agents/{agent.id}/versions?version={agent.live_id}")
    expect(instructions(beto)).to_have_value("Viejo")
    instructions(beto).fill("Nuevo")
    saved(beto, editor, agent)

    ana.get_by_role("button", name="Restaurar").click()
    ana.locator("#confirm-yes").click()
    expect(ana.locator("#toasts")).to_contain_text("no se reemplazó nada")
    expect(ana.locator("del")).to_have_text("Nuevo")

    with slow_network(ana):
        ana.go_back()
        ana.go_back()
        instructions(ana).press("End")
        instructions(ana).press("!")
    assert saved(ana, editor, agent).content.instructions == "Nuevo!"


def test_adding_a_tool_result_does_not_let_the_next_save_overwrite_a_colleague(page, open_page, editor, admin):
    agent = make_agent(editor, integrationSkills=[SLOTS_TOOL])
    case, ana, beto = make_kept_case(editor, agent), page, open_page(admin)
    for one, text in ((ana, "De Ana."), (beto, "De Beto.")):
        one.goto(f"/agents/{agent.id}/cases/{case.id}")
        one.locator("#review [name=expectation]").fill(text)
    beto.locator("#review").get_by_role("button", name="Guardar").click()
    expect(beto.locator("#toasts")).to_contain_text("Guardado")

    ana.locator("#tool-results").get_by_role("button", name="Agregar").click()
    ana.locator("#tool-result [name=result]").fill("Hay el jueves.")
    ana.get_by_role("button", name="Agregar el resultado").click()
    expect(ana.locator("main")).to_contain_text("Hay el jueves.")
    ana.locator("#review").get_by_role("button", name="Guardar").click()

    expect(ana.locator("#review .callout[data-tone=warning]")).to_contain_text("De Beto.")
    expect(ana.locator("#review [name=expectation]")).to_have_value("De Ana.")
    case.refresh_from_db()
    assert case.expectation == "De Beto."
