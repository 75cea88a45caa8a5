from playwright.sync_api import expect

from tests.edge import call
from tests.factories import make_agent, make_replay, make_written_case
from tests.improvements.conftest import INSTRUCTIONS, PRICES, URGENT, follows_its_rules, writes

CASES = {
    "me duele el pecho": "123",
    "me duele respirar": "123",
    "quiero una rebaja": "No puedo",
    "hola": "Bienvenido",
    "buenos días": "Bienvenido",
    "buenas tardes": "Bienvenido",
}


def test_an_editor_goes_from_a_failure_to_a_published_fix(page, editor, model, work, assert_accessible):
    agent = make_agent(editor, settings={"evalGate": True})
    draft = call("drafts.update", editor, agent.id, instructions=INSTRUCTIONS)
    for said, says in CASES.items():
        make_written_case(editor, agent, said, checks=[{"says": says}])
    model.agent = follows_its_rules
    writes(model, [URGENT, PRICES])

    page.goto(f"/replays/{work(make_replay(editor, agent, candidate=draft.candidate)).id}")
    page.get_by_role("button", name="Publicar").click()
    page.locator("#gate-improve").click()
    expect(page.locator("#improve")).to_contain_text("llamadas")
    page.get_by_role("button", name="Buscar cambios").click()
    expect(page.get_by_text("Probando el borrador tal como está")).to_be_visible()
    work()
    expect(page.locator("#conclusion")).to_contain_text("Estos cambios arreglan 3 casos")
    page.locator("#held-back summary").filter(has_text="Corregido").click()
    expect(page.locator("#held-back")).to_contain_text("Llama al 123.")
    assert_accessible(page)

    page.get_by_label("2. Instrucciones").uncheck()
    page.get_by_role("button", name="Aplicar al borrador").click()
    expect(page.locator("#edits").get_by_text("En el borrador", exact=True)).to_have_count(1)
    page.get_by_role("button", name="Aplicar al borrador").click()
    expect(page.locator("#edits").get_by_text("En el borrador", exact=True)).to_have_count(2)

    page.locator("#test-draft").click()
    page.get_by_role("button", name="Reproducir 6 casos").click()
    expect(page.locator("#gate progress")).to_be_visible()
    work()
    page.locator("#publish-submit").click()
    expect(page.get_by_text("como versión 2")).to_be_visible()
