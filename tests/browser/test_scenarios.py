from playwright.sync_api import expect

from evals.cases.models import Case
from tests.browser.test_written_cases import add_check
from tests.factories import SLOTS_TOOL, make_agent, make_evaluation, make_replay
from tests.scripted_model import REPLY, Calls


def test_an_editor_writes_a_scenario_reads_its_conversation_and_keeps_another(
    page, editor, model, work, assert_accessible
):
    agent = make_agent(editor, integrationSkills=[SLOTS_TOOL])
    page.goto(f"/agents/{agent.id}/cases")
    page.locator("#add-cases-button").click()
    page.get_by_role("button", name="Escribir un escenario").click()
    page.locator("#scenario-facts").fill("Soy Ana Ruiz\nMi documento es 79000111")
    page.locator("#scenario-world").fill("El sábado está lleno.")
    page.locator("#scenario-personality").select_option("frustrated")
    add_check(page, "Nunca debe decir")
    page.locator("#check-0-text").fill("confirmada")
    page.get_by_role("button", name="Conservar el caso").click()
    expect(page.locator("#scenario-goal")).to_have_attribute("aria-invalid", "true")
    page.locator("#scenario-goal").fill("Quiero mover mi cita al sábado.")
    assert_accessible(page)
    page.get_by_role("button", name="Conservar el caso").click()
    expect(page.locator("#case-chat")).to_contain_text("Frustrado")

    page.locator("#edit-case").click()
    page.locator("#scenario-world").fill("El sábado está lleno. Hay cupo el lunes.")
    page.locator("#case-form").get_by_role("button", name="Guardar").click()
    expect(page.locator("#case-chat")).to_contain_text("Hay cupo el lunes.")
    assert Case.objects.get().scenario["facts"] == ["Soy Ana Ruiz", "Mi documento es 79000111"]

    model.agent = [Calls("buscar_cupos", {"sede": "Sur"}), "Cita confirmada.", REPLY]
    page.goto(f"/replays/{work(make_replay(editor, agent)).id}")
    expect(page.locator(".played-chat .bubble")).to_have_count(4)
    expect(page.locator(".played-chat .tool-call")).to_contain_text("Inventado")
    expect(page.get_by_role("listitem").filter(has_text="No se cumple")).to_contain_text("Dijo «confirmada».")
    assert_accessible(page)

    result = work(make_evaluation(editor, agent, count=1, tools="simulated")).results.get()
    page.goto(f"/evaluations/{result.run_id}/conversations/{result.id}")
    page.get_by_role("button", name="Conservar como escenario").click()
    expect(page.locator("#case-chat")).to_contain_text(result.scenario["world"])
