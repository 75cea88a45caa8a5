import pytest
from playwright.sync_api import expect

from raiz.agents.operations.agents import get_agent
from raiz.agents.operations.drafts import get_draft
from tests.browser.canvas import card, instructions, opened, saved
from tests.edge import call
from tests.factories import FLOW, SLOTS_TOOL, make_agent


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW, integrationSkills=[SLOTS_TOOL])


@pytest.fixture
def canvas(page, agent):
    return opened(page, agent)


def test_autosave_never_settles_a_conflict_with_live(canvas, editor, admin, agent, assert_accessible, console_errors):
    instructions(canvas).fill("Del borrador")
    saved(canvas, editor, agent)
    call("agents.update", admin, agent.id, instructions="En vivo")
    instructions(canvas).fill("Del borrador, y más")
    expect(canvas.locator("#conflicts-notice")).to_be_visible()
    assert_accessible(canvas)
    assert get_draft(editor, agent.id).conflicts == ["instructions"]
    canvas.get_by_role("button", name="Conservar el borrador").click()
    draft = saved(canvas, editor, agent)
    assert (draft.conflicts, draft.content.instructions) == ([], "Del borrador, y más")

    canvas.locator("#draft-menu-button").click()
    canvas.get_by_role("button", name="Descartar el borrador").click()
    canvas.locator("#confirm-yes").click()
    expect(instructions(canvas)).to_have_value("En vivo")
    console_errors.clear()


def test_the_open_menu_of_the_draft_outlives_a_save(canvas):
    instructions(canvas).fill("Del borrador")
    canvas.locator("#draft-menu-button").click()
    expect(canvas.get_by_role("button", name="Descartar el borrador")).to_be_visible()


def test_a_lost_connection_or_sign_in_or_a_refused_field_loses_no_edit(canvas, editor, agent, console_errors):
    cookies = canvas.context.cookies()
    canvas.context.set_offline(True)
    instructions(canvas).fill("Sin red")
    expect(canvas.locator("[data-when=unsaved]")).to_be_visible()
    canvas.context.clear_cookies(name="sessionid")
    canvas.context.set_offline(False)
    expect(canvas.locator("#signed-out-notice")).to_be_visible()
    canvas.context.add_cookies(cookies)
    assert saved(canvas, editor, agent).content.instructions == "Sin red"

    instructions(canvas).fill("")
    canvas.get_by_label("Idioma").select_option("en")
    expect(canvas.locator("#field-instructions-notes .field-error")).to_be_visible()
    expect(canvas.locator("#draft-state")).to_contain_text("Borrador, 2 cambios")
    assert get_draft(editor, agent.id).candidate == {"instructions": "Sin red", "language": "en"}
    instructions(canvas).fill("Otra vez")
    saved(canvas, editor, agent)
    expect(canvas.locator("#field-instructions-notes .field-error")).to_have_count(0)
    console_errors.clear()


def test_publishing_takes_the_last_keystroke_and_leaves_the_canvas_as_it_was(canvas, editor, agent):
    card(canvas, "agendar").click()
    place = card(canvas, "agendar").bounding_box()
    canvas.locator("#node-instructions").fill("Recién escrito")
    canvas.locator(".topbar").get_by_role("button", name="Publicar").click()
    expect(canvas.locator("#dialog ins")).to_contain_text("Recién escrito")
    canvas.locator("#dialog").get_by_role("button", name="Publicar").click()
    expect(canvas.locator("#draft-state")).to_contain_text("Publicado, versión 2")
    assert get_agent(editor, agent.id).content.flow.node("agendar").instructions == "Recién escrito"
    assert card(canvas, "agendar").bounding_box() == place

    canvas.locator("#node-instructions").fill("Y después")
    assert saved(canvas, editor, agent).conflicts == []
    expect(canvas.locator("#draft-state")).to_contain_text("Borrador, 1 cambio")


def test_nothing_can_be_typed_before_the_draft_is_in_its_fields(page, agent):
    page.route("**/js/canvas/*.js", lambda script: script.fulfill(body="", content_type="text/javascript"))
    page.goto(f"/agents/{agent.id}")
    field = page.locator("[data-section=general] textarea[name=instructions]")
    field.focus()
    page.keyboard.type("Hola")
    expect(field).to_have_value("")
