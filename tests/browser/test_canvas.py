import re

import pytest
from playwright.sync_api import expect

from evals.cases.models import Case
from raiz.agents.operations.agents import get_agent
from raiz.agents.operations.drafts import get_draft
from tests.browser.canvas import added, card, connections, drag, instructions, middle, opened, press, saved
from tests.factories import EXPECTATION, FLOW, SLOTS_TOOL, make_agent
from tests.scripted_model import Calls, Raw


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW, integrationSkills=[SLOTS_TOOL])


@pytest.fixture
def canvas(page, agent):
    return opened(page, agent)


def test_a_flow_is_built_by_mouse(page, editor, assert_accessible):
    agent = make_agent(editor)
    opened(page, agent)
    assert_accessible(page)
    page.get_by_role("button", name="Empezar un flujo").click()
    first, end = added(page, "Saludo"), added(page, "Fin 1")
    x, y = middle(card(page, first).locator(".node-port"))
    drag(page, (x, y), (x + 200, y + 200))
    page.keyboard.type("Agendar")
    second = added(page, "Agendar")
    expect(card(page, second)).to_contain_text("Escribe las instrucciones")
    assert_accessible(page)
    page.locator("#node-instructions").fill("Busca un cupo.")
    page.locator(f".edge-label[data-to={second}]").click()
    page.get_by_label("Condición", exact=True).fill("Quiere una cita")
    drag(page, middle(card(page, second).locator(".node-port")), middle(card(page, end)))
    page.keyboard.type("Quedó agendada")
    x, y = middle(card(page, end))
    drag(page, (x, y), (x + 50, y - 100))

    draft = saved(page, editor, agent)
    assert connections(draft)[1:] == [(first, second, "Quiere una cita"), (second, end, "Quedó agendada")]
    assert draft.content.flow.node(second).label == "Agendar"
    assert get_agent(editor, agent.id).layout[end] == {"x": 470, "y": -80}
    expect(page.locator("#next-problem")).to_be_hidden()
    expect(page.locator("#draft-state")).to_contain_text("Borrador, 7 cambios")

    card(page, second).click(button="right")
    page.locator("#board-menu").get_by_role("button", name="Duplicar").click()
    copy = page.locator(".node[aria-pressed=true]").get_attribute("data-node-id")
    page.locator(f".edge-label[data-to={second}]").click()
    drag(page, middle(page.locator(".edge-grip")), middle(card(page, copy)))
    assert connections(saved(page, editor, agent))[1] == (first, copy, "Quiere una cita")
    page.get_by_role("button", name="Deshacer").click()
    page.get_by_role("button", name="Deshacer").click()
    assert saved(page, editor, agent).content == draft.content
    page.get_by_role("button", name="Rehacer").click()
    assert saved(page, editor, agent).content.flow.node(copy).label == "Agendar"


def test_a_flow_is_built_by_keyboard(canvas, editor, agent, assert_accessible):
    def write(text, *keys):
        canvas.keyboard.type(text)
        press(canvas, *keys)

    canvas.locator("#board").focus()
    press(canvas, "Tab", "n")
    write("Precios", "Tab")
    write("Di el precio.", "Escape", "c")
    write("Cita", "Enter")
    write("Se despide", "Escape", "Shift+Tab", "Enter")
    write("Pregunta un precio", "Escape", "/")
    assert_accessible(canvas)
    write("PRECIO", "Enter", "i", "/")
    write("recepcion", "Enter", "Delete")

    draft, step = saved(canvas, editor, agent), added(canvas, "Precios")
    assert draft.content.flow.start == step
    assert draft.content.flow.node(step).instructions == "Di el precio."
    assert draft.content.flow.node("persona") is None
    assert connections(draft)[2:] == [("saludo", step, "Pregunta un precio"), (step, "fin", "Se despide")]

    press(canvas, "Control+a", "Control+c", "Control+v", "o")
    flow = saved(canvas, editor, agent).content.flow
    assert (len(flow.nodes), len(flow.edges)) == (8, 8)
    assert len({tuple(get_agent(editor, agent.id).layout[node.id].values()) for node in flow.nodes}) == 8
    press(canvas, "Control+z", "Control+z")
    assert saved(canvas, editor, agent).content == draft.content


def test_the_test_chat_uses_the_latest_edit_and_lights_the_node(canvas, model, assert_accessible):
    model.agent = [Calls("go_to", {"node": "agendar"}), Calls("buscar_cupos", {"sede": "Sur"}), "Hay <b>cupo</b>."]
    canvas.get_by_role("button", name="Probar").click()
    instructions(canvas).fill("Recién escrito")
    canvas.get_by_label("Tu mensaje").fill("Quiero una cita")
    canvas.keyboard.press("Enter")
    expect(canvas.locator("#chat-log")).to_contain_text("Hay <b>cupo</b>.")
    assert "Recién escrito" in model.prompts("agent")[0]
    expect(canvas.locator("#chat-log")).to_contain_text("buscar_cupos")
    expect(canvas.locator("#chat-log")).to_contain_text("Pasó a Agendar")
    expect(card(canvas, "agendar")).to_have_class(re.compile("is-current"))
    expect(canvas.locator(".edge.is-travelled")).to_have_attribute("data-to", "agendar")
    assert_accessible(canvas)

    canvas.get_by_role("button", name="Incompleta").click()
    canvas.locator("#feedback-expectation").fill(EXPECTATION)
    canvas.locator("#feedback-form [type=submit]").click()
    expect(canvas.locator("#chat-log .reply-case")).to_be_visible()
    assert Case.objects.get().expectation == EXPECTATION

    model.agent = Raw(401, {"error": {"message": "no"}})
    canvas.get_by_label("Tu mensaje").fill("¿Y mañana?")
    canvas.keyboard.press("Enter")
    expect(canvas.locator("#chat-log")).to_contain_text("El agente no pudo responder")
    canvas.get_by_role("button", name="Empezar otro chat").click()
    expect(canvas.locator("#chat-log .message")).to_have_count(0)


def test_a_tool_is_tried_and_a_document_uploaded(canvas, editor, agent, assert_accessible):
    canvas.get_by_text("Recursos").click()
    canvas.get_by_role("button", name="buscar_cupos").click()
    canvas.locator("#try-tool").click()
    expect(canvas.locator(".tool-result")).to_contain_text("jueves 9:00")
    canvas.get_by_label("Dirección").fill("https://agenda.example.com/cupos")
    canvas.locator("#add-header").click()
    canvas.keyboard.type("X-Sede")
    canvas.get_by_label("Valor del encabezado").fill("Sur")
    assert_accessible(canvas)
    press(canvas, "Escape")
    expect(canvas.locator("#confirm")).to_contain_text("aún no se guardó")
    press(canvas, "Escape")
    canvas.get_by_role("button", name="Guardar", exact=True).click()
    canvas.get_by_role("button", name="Agregar un documento").click()
    file = {"name": "Precios.txt", "mimeType": "text/plain", "buffer": "Ecografía: $90.000".encode()}
    canvas.locator("[type=file]").set_input_files(file)
    expect(canvas.locator("#field-text")).to_have_value("Ecografía: $90.000")
    canvas.get_by_role("button", name="Guardar", exact=True).click()
    expect(canvas.locator("#documents-1")).to_contain_text("Precios")
    assert get_draft(editor, agent.id).content.integration_skills[0].request.headers == {"X-Sede": "Sur"}


def test_a_viewer_reads_everything_on_a_phone_and_changes_nothing(open_page, viewer, agent, assert_accessible):
    page = opened(open_page(viewer, viewport={"width": 390, "height": 800}, has_touch=True), agent)
    page.get_by_role("button", name="Ajustar a la pantalla").tap()
    card(page, "agendar").tap()
    page.keyboard.press("Delete")
    expect(page.locator("#node-instructions")).to_have_value("Busca un cupo y confírmalo.")
    expect(page.locator("#node-instructions")).not_to_be_editable()
    expect(page.locator("[data-command], #publish, #test-toggle")).to_have_count(0)
    expect(page.locator(".node")).to_have_count(4)
    assert_accessible(page)
    page.get_by_role("link", name="Versiones").click()
    expect(page.get_by_role("heading", name="Versión 1")).to_be_visible()
    assert_accessible(page)
