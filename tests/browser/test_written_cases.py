import pytest
from playwright.sync_api import expect

from evals.cases.models import Case
from tests.factories import SLOTS_TOOL, make_agent, make_replay
from tests.scripted_model import Calls


def add_check(page, kind):
    rows = page.locator(".check-row").count()
    page.get_by_role("button", name="Agregar una comprobación").last.click()
    page.get_by_role("button", name=kind, exact=True).click()
    expect(page.locator(".check-row")).to_have_count(rows + 1)


def test_an_editor_writes_a_case_from_menus_and_reads_each_checks_reason(page, editor, model, work, assert_accessible):
    agent = make_agent(editor, integrationSkills=[SLOTS_TOOL])
    page.goto(f"/agents/{agent.id}/cases")
    page.get_by_role("button", name="Escribir un caso").last.click()
    page.locator("#say-0").fill("¿Hay cita en la Norte?")
    add_check(page, "Debe llamar a")
    page.get_by_label("sede").fill("Norte")
    add_check(page, "Nunca debe decir")
    page.get_by_role("button", name="Conservar el caso").click()
    expect(page.get_by_text("Completa o quita las comprobaciones marcadas.")).to_be_visible()
    page.locator("#check-1-text").fill("confirmada")
    assert_accessible(page)
    page.get_by_role("button", name="Conservar el caso").click()
    expect(page.locator("#case-checks")).to_contain_text("Debe llamar a buscar_cupos con sede = Norte")

    page.get_by_label("Seleccionar todo").check()
    page.locator("#bulk").get_by_label("Etiqueta").fill("Sedes")
    page.get_by_role("button", name="Poner la etiqueta").click()
    expect(page.locator("#case-title")).to_contain_text("#sedes")
    assert_accessible(page)

    model.agent = [Calls("buscar_cupos", {"sede": "Norte"}), "Cita *confirmada*."]
    page.goto(f"/replays/{work(make_replay(editor, agent)).id}")
    expect(page.get_by_role("listitem").filter(has_text="No se cumple")).to_contain_text("Dijo «confirmada».")


@pytest.mark.parametrize(
    ("button", "first"), [("Escribir un caso", "#say-0"), ("Escribir un escenario", "#scenario-goal")]
)
def test_what_is_typed_after_adding_a_check_goes_into_that_check(page, editor, button, first):
    page.goto(f"/agents/{make_agent(editor).id}/cases")
    page.locator("#add-cases-button").click()
    page.locator(".menu:popover-open").get_by_role("button", name=button).click()
    expect(page.locator(first)).to_be_focused()

    add_check(page, "Nunca debe decir")
    page.keyboard.type("confirmada")

    expect(page.locator("#check-0-text")).to_have_value("confirmada")
    expect(page.locator(first)).to_have_value("")


def test_a_message_that_is_added_takes_the_focus(page, editor):
    page.goto(f"/agents/{make_agent(editor).id}/cases")
    page.get_by_role("button", name="Escribir un caso").last.click()
    page.locator("#case-form [value='add-bubble:agent']").click()
    expect(page.locator("#say-1")).to_be_focused()


def test_a_test_chat_is_saved_as_a_case_with_a_check_from_its_call(page, editor, model):
    agent = make_agent(editor, integrationSkills=[SLOTS_TOOL])
    model.agent = [Calls("buscar_cupos", {"sede": "Sur"}), "Hay el jueves."]
    page.goto(f"/agents/{agent.id}")
    page.locator("#test-toggle").click()
    page.get_by_label("Tu mensaje").fill("¿Hay en la Sur?")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Guardar como caso").click()
    page.get_by_role("button", name="Debe llamar a buscar_cupos con").click()
    expect(page.locator(".check-row")).to_have_count(1)
    page.get_by_role("button", name="Conservar el caso").click()
    expect(page.get_by_text("Caso conservado.")).to_be_visible()
    case = Case.objects.get()
    assert case.history == [{"role": "contact", "text": "¿Hay en la Sur?"}]
    assert case.checks == [{"calls": {"name": "buscar_cupos", "arguments": {"sede": "Sur"}}}]
    assert case.tool_results[0]["result"] == SLOTS_TOOL["sampleResult"]
