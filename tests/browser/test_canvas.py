import re

import pytest
from playwright.sync_api import expect

from raiz.agents.drafts import get_draft, update_draft
from raiz.agents.operations import get_agent, update_agent
from tests.factories import FLOW, SLOTS_TOOL, make_agent
from tests.scripted_model import Calls, Raw

expect.set_options(timeout=15_000)


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW, integrationSkills=[SLOTS_TOOL])


@pytest.fixture
def canvas(page, agent):
    return opened(page, agent)


def opened(page, agent):
    page.goto(f"/agents/{agent.id}")
    expect(page.locator("#board")).to_have_class(re.compile("is-drawn"))
    return page


def card(page, node_id):
    return page.locator(f".node[data-node-id={node_id}]")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def saved(page, actor, agent):
    expect(page.locator("[data-when=saved]")).to_be_visible()
    return get_draft(actor, agent.id)


def connections(draft):
    return [(edge.source, edge.to, edge.condition) for edge in draft.content.flow.edges]


def instructions(page):
    return page.locator("#field-instructions")


def test_a_flow_is_built_by_mouse(page, editor, assert_accessible):
    agent = make_agent(editor)
    opened(page, agent)
    assert_accessible(page)
    page.get_by_role("button", name="Empezar un flujo").click()
    x, y = middle(card(page, "step_1").locator(".node-port"))
    drag(page, (x, y), (x + 200, y + 200))
    page.keyboard.type("Agendar")
    expect(card(page, "step_2")).to_contain_text("Escribe las instrucciones")
    assert_accessible(page)
    page.locator("#node-instructions").fill("Busca un cupo.")
    page.locator(".edge-label[data-to=step_2]").click()
    page.get_by_label("Condición", exact=True).fill("Quiere una cita")
    drag(page, middle(card(page, "step_2").locator(".node-port")), middle(card(page, "end_1")))
    page.keyboard.type("Quedó agendada")
    x, y = middle(card(page, "end_1"))
    drag(page, (x, y), (x + 50, y - 100))

    draft = saved(page, editor, agent)
    assert connections(draft)[1:] == [("step_1", "step_2", "Quiere una cita"), ("step_2", "end_1", "Quedó agendada")]
    assert draft.content.flow.node("step_2").label == "Agendar"
    assert get_agent(editor, agent.id).layout["end_1"] == {"x": 470, "y": -80}
    expect(page.locator("#next-problem")).to_be_hidden()
    expect(page.locator("#draft-state")).to_contain_text("Borrador, 7 cambios")


def test_a_flow_is_built_by_keyboard(canvas, editor, agent):
    def press(*keys):
        for key in keys:
            canvas.keyboard.press(key)

    canvas.locator("#board").focus()
    press("Tab", "n")
    canvas.keyboard.type("Precios\tDi el precio.")
    press("Escape", "c")
    canvas.keyboard.type("Cita")
    press("Enter")
    canvas.keyboard.type("Se despide")
    press("Escape", "Shift+Tab", "Enter")
    canvas.keyboard.type("Pregunta un precio")
    card(canvas, "step_1").focus()
    press("i", "Shift+Tab", "Delete")

    draft = saved(canvas, editor, agent)
    assert draft.content.flow.start == "step_1"
    assert draft.content.flow.node("step_1").instructions == "Di el precio."
    assert draft.content.flow.node("persona") is None
    assert connections(draft)[2:] == [("saludo", "step_1", "Pregunta un precio"), ("step_1", "fin", "Se despide")]


def test_undo_and_redo_are_saved(canvas, editor, agent):
    card(canvas, "agendar").click()
    canvas.keyboard.press("Delete")
    assert len(connections(saved(canvas, editor, agent))) == 1
    canvas.keyboard.press("Control+z")
    assert saved(canvas, editor, agent).candidate == {}
    canvas.get_by_role("button", name="Rehacer").click()
    assert saved(canvas, editor, agent).content.flow.node("agendar") is None


def test_another_editors_change_to_another_field_is_kept(canvas, editor, admin, agent, console_errors):
    update_draft(admin, agent.id, {"language": "en"})
    instructions(canvas).fill("Mías")
    assert saved(canvas, editor, agent).candidate == {"language": "en", "instructions": "Mías"}
    expect(canvas.get_by_label("Idioma")).to_have_value("en")
    console_errors.clear()


@pytest.mark.parametrize(("choice", "kept"), [("Conservar el mío", "Mías"), ("Usar su cambio", "Suyas")])
def test_a_clash_waits_for_a_choice(canvas, editor, admin, agent, choice, kept, console_errors):
    update_draft(admin, agent.id, {"instructions": "Suyas"})
    instructions(canvas).fill("Mías")
    canvas.get_by_role("button", name="Comparar").click()
    expect(canvas.locator("#dialog del")).to_have_text("Suyas")
    assert get_draft(editor, agent.id).content.instructions == "Suyas"
    canvas.locator("#dialog").get_by_role("button", name=choice).click()
    assert saved(canvas, editor, agent).content.instructions == kept
    expect(instructions(canvas)).to_have_value(kept)
    console_errors.clear()


def test_autosave_never_settles_a_conflict_with_live(canvas, editor, admin, agent, assert_accessible, console_errors):
    instructions(canvas).fill("Del borrador")
    saved(canvas, editor, agent)
    update_agent(admin, agent.id, {"instructions": "En vivo"})
    instructions(canvas).fill("Del borrador, y más")
    expect(canvas.locator("#conflicts-notice")).to_be_visible()
    assert_accessible(canvas)
    assert get_draft(editor, agent.id).conflicts == ["instructions"]
    canvas.get_by_role("button", name="Conservar el borrador").click()
    draft = saved(canvas, editor, agent)
    assert (draft.conflicts, draft.content.instructions) == ([], "Del borrador, y más")
    console_errors.clear()


def test_a_lost_connection_or_sign_in_loses_no_edit(canvas, editor, agent, console_errors):
    cookies = canvas.context.cookies()
    canvas.context.set_offline(True)
    instructions(canvas).fill("Sin red")
    expect(canvas.locator("[data-when=unsaved]")).to_be_visible()
    canvas.context.clear_cookies(name="sessionid")
    canvas.context.set_offline(False)
    expect(canvas.locator("#signed-out-notice")).to_be_visible()
    canvas.context.add_cookies(cookies)
    assert saved(canvas, editor, agent).content.instructions == "Sin red"
    console_errors.clear()


def test_a_refused_field_says_why_and_the_rest_is_saved(canvas, editor, agent, console_errors):
    instructions(canvas).fill("")
    canvas.get_by_label("Idioma").select_option("en")
    expect(canvas.locator("#field-instructions-notes .field-error")).to_be_visible()
    expect(canvas.locator("#draft-state")).to_contain_text("Borrador, 1 cambio")
    assert get_draft(editor, agent.id).candidate == {"language": "en"}
    instructions(canvas).fill("Otra vez")
    saved(canvas, editor, agent)
    expect(canvas.locator("#field-instructions-notes .field-error")).to_have_count(0)
    console_errors.clear()


def test_discarding_the_draft_brings_live_back(canvas, editor, agent):
    update_draft(editor, agent.id, {"instructions": "Otras", "flow": None})
    canvas.reload()
    canvas.locator("#draft-menu-button").click()
    canvas.get_by_role("button", name="Descartar el borrador").click()
    canvas.locator("#confirm-yes").click()
    expect(instructions(canvas)).to_have_value("Agendas citas por WhatsApp.")
    expect(card(canvas, "saludo")).to_be_visible()


def test_the_test_chat_uses_the_latest_edit_and_lights_the_node(canvas, model, assert_accessible):
    model.agent = [Calls("go_to", {"node": "agendar"}), Calls("buscar_cupos", {"sede": "Sur"}), "Hay <b>cupo</b>."]
    canvas.get_by_role("button", name="Probar").click()
    instructions(canvas).fill("Recién escrito")
    canvas.get_by_label("Tu mensaje").fill("Quiero una cita")
    canvas.keyboard.press("Enter")
    expect(canvas.locator("#chat-log")).to_contain_text("Hay <b>cupo</b>.")
    assert "Recién escrito" in model.prompts("agent")[0]
    expect(canvas.locator("#chat-log")).to_contain_text("buscar_cupos")
    expect(card(canvas, "agendar")).to_have_class(re.compile("is-current"))
    assert_accessible(canvas)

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
    expect(canvas.locator(".trial-result")).to_contain_text("jueves 9:00")
    canvas.get_by_label("Dirección").fill("https://agenda.example.com/cupos")
    canvas.locator("#add-header").click()
    canvas.keyboard.type("X-Sede\tSur")
    assert_accessible(canvas)
    canvas.get_by_role("button", name="Guardar").click()
    canvas.get_by_role("button", name="Agregar un documento").click()
    file = {"name": "Precios.txt", "mimeType": "text/plain", "buffer": "Ecografía: $90.000".encode()}
    canvas.locator("[type=file]").set_input_files(file)
    expect(canvas.locator("#field-text")).to_have_value("Ecografía: $90.000")
    canvas.get_by_role("button", name="Guardar").click()
    expect(canvas.locator("#documents-1")).to_contain_text("Precios")
    assert get_draft(editor, agent.id).content.integration_skills[0].request.headers == {"X-Sede": "Sur"}


def test_a_viewer_reads_everything_and_changes_nothing(open_page, viewer, agent, assert_accessible):
    page = opened(open_page(viewer), agent)
    card(page, "agendar").click()
    page.keyboard.press("Delete")
    expect(page.locator("#node-instructions")).to_have_value("Busca un cupo y confírmalo.")
    expect(page.locator("#node-instructions")).not_to_be_editable()
    expect(page.locator("[data-command], #publish, #test-toggle")).to_have_count(0)
    expect(page.locator(".node")).to_have_count(4)
    assert_accessible(page)
    page.get_by_role("link", name="Versiones").click()
    expect(page.get_by_role("heading", name="Versión 1")).to_be_visible()
    assert_accessible(page)
