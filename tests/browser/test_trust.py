"""What a run costs, whether to believe its judge, and taking its results away."""

from playwright.sync_api import expect

from raiz.llm.prices import Price
from tests.factories import make_evaluation, make_kept_case


def test_an_editor_sees_the_estimate_sets_a_cap_and_exports_what_was_finished(
    page, editor, agent, model, settings, background_worker, assert_accessible
):
    settings.RAIZ_PRICES = {"agent": Price(50, 500, 5), "judge": Price(100, 1000, 10)}
    for _ in range(4):
        make_kept_case(editor, agent)
    page.goto(f"/agents/{agent.id}/cases")
    page.get_by_role("button", name="Evaluaciones").click()
    page.get_by_role("button", name="Nueva evaluación").first.click()
    dialog = page.get_by_role("dialog", name="Nueva evaluación")
    expect(dialog).to_contain_text("Raíz no tiene el precio de customer")
    dialog.get_by_text("Reproducir casos").click()
    expect(dialog).to_contain_text("aprox. 8 llamadas")
    expect(dialog).to_contain_text("Cerca de US$")
    dialog.get_by_text("Tope de gasto").click()
    dialog.get_by_label("Dólares").fill("0")
    dialog.get_by_role("button", name="Ejecutar evaluación").click()
    expect(dialog).to_contain_text("Indica un monto mayor que cero.")
    assert_accessible(page)
    dialog.get_by_label("Dólares").fill("0.06")
    dialog.get_by_role("button", name="Ejecutar evaluación").click()
    expect(dialog).to_be_hidden()

    page.goto(f"/runs/{agent.runs.get().id}")
    expect(page.get_by_role("main")).to_contain_text("Se detuvo al llegar a su tope de gasto")
    expect(page.locator("#run-used")).to_contain_text("Usó 4 llamadas y 440 tokens · US$ 0,060 · Tope: US$ 0,060")
    page.get_by_role("button", name="Exportar").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV, con comas").click()
    assert download.value.path().read_text("utf-8-sig").count("¿Tienen cita en la Norte?") == 2


def test_an_editor_checks_the_judge_and_disagrees_with_a_score(
    page, editor, agent, model, background_worker, assert_accessible
):
    make_kept_case(editor, agent, preferredResponse="Hay cupo en la Sur.")
    evaluation = make_evaluation(editor, agent, count=1)
    page.goto(f"/agents/{agent.id}/cases")
    page.get_by_role("link", name="Comprobar el juez").click()
    page.get_by_role("button", name="Comprobar el juez").click()
    expect(page.get_by_role("dialog")).to_contain_text("Precio desconocido · aprox. 2 llamadas")
    page.get_by_role("button", name="Comprobar", exact=True).click()
    expect(page.get_by_role("main")).to_contain_text("Este caso dejaría pasar el mismo error", timeout=15_000)
    assert_accessible(page)

    page.goto(f"/evaluations/{evaluation.id}")
    page.locator("#conversations .row-link").click()
    disagree = page.locator("#finding-relevance").get_by_role("button", name="En desacuerdo con el juez")
    for pressed in ("true", "false", "true"):
        disagree.press("Enter")
        expect(disagree).to_have_attribute("aria-pressed", pressed)
        expect(disagree).to_be_focused()
    assert_accessible(page)
    page.get_by_role("link", name="Ver el acuerdo").click()
    expect(page.get_by_role("row", name="Relevancia contextual")).to_contain_text("0 de 1")
    assert_accessible(page)
