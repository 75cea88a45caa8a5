import pytest
from playwright.sync_api import expect

from evals.cases.models import Case
from evals.monitors.models import Monitor
from tests.factories import FLOW, make_agent, make_evaluation
from tests.map.clinic import CRITERIA, REASON, add_closed, booking, judge
from tests.monitors.history import add_history
from tests.scripted_model import BAD


@pytest.fixture
def evaluation(editor, model, work):
    model.judge, agent = judge, make_agent(editor, flow=FLOW)
    add_closed(editor, agent, booking(BAD), 3)
    add_closed(editor, agent, booking())
    return work(make_evaluation(editor, agent, "live", criteria=CRITERIA))


def test_an_editor_finds_the_failing_step_and_makes_cases_of_its_theme(
    page, evaluation, model, work, assert_accessible
):
    page.goto(f"/evaluations/{evaluation.id}")
    page.get_by_role("link", name="Dónde falla").click()
    board, examples = page.get_by_role("group", name="Flujo"), page.locator(".example")
    expect(board.get_by_role("button", pressed=True)).to_contain_text(["Agendar"])
    expect(board.locator('[data-node-id="agendar"]')).to_contain_text("3 de 4")
    expect(examples.filter(has_text=REASON)).to_have_count(3)
    assert_accessible(page)
    page.get_by_role("link", name="Todas", exact=True).click()
    expect(examples).to_have_count(4)

    board.get_by_role("button", name="Recepción").filter(has_text="Sin visitas").click()
    expect(examples).to_have_count(0)
    board.get_by_role("button", name="La cita quedó confirmada").press("Enter")
    expect(page.get_by_role("heading", name="Agendar → Cita agendada")).to_be_visible()
    page.go_back()
    expect(board.get_by_role("button", pressed=True)).to_contain_text(["Recepción"])
    board.locator('[data-node-id="agendar"]').click()
    examples.first.get_by_role("link").click()
    expect(page.locator(".chat")).to_contain_text(BAD)

    page.goto(f"/evaluations/{evaluation.id}/themes")
    page.get_by_role("button", name="Buscar temas").click()
    expect(page.locator("#find-themes")).to_contain_text("2 llamadas")
    page.locator("#find-themes").get_by_role("button", name="Buscar temas").click()
    expect(page.locator("#themes-coming")).to_be_visible()
    model.judge = [
        {"themes": [{"name": "Inventa precios", "expectation": "No inventar."}]},
        {"c1": 1, "c2": 1, "c3": 1},
    ]
    work()
    page.get_by_role("button", name="Crear casos").click()
    expect(page.get_by_role("link", name="Revisar 3 casos")).to_be_visible()
    assert Case.objects.filter(expectation="No inventar.").count() == 3
    assert_accessible(page)
    page.get_by_role("link", name="Ver las 3").click()
    expect(examples).to_have_count(3)


def test_an_editor_repeats_an_evaluation_hears_of_a_drop_and_stops_it(page, evaluation, work, assert_accessible):
    page.goto(f"/evaluations/{evaluation.id}")
    page.get_by_role("button", name="Repetir cada día o semana").click()
    page.get_by_text("Cada día", exact=True).click()
    expect(page.locator(".estimate")).to_contain_text("4 llamadas", timeout=15_000)
    page.get_by_label("Nombre").fill("x")
    page.get_by_role("button", name="Empezar a vigilar").click()
    expect(page.get_by_label("Nombre")).to_have_attribute("aria-invalid", "true")
    assert_accessible(page)
    page.get_by_label("Nombre").fill("Guardia")
    page.get_by_role("button", name="Empezar a vigilar").click()
    expect(page.get_by_role("table")).to_contain_text("Evaluando")
    work()
    expect(page.get_by_role("table")).to_contain_text("Punto de partida")
    monitor = Monitor.objects.get()
    assert (monitor.every, monitor.criteria) == ("day", CRITERIA)

    add_history(monitor, [0.1, 0.1, 0.1, 0.9])
    page.goto(f"/agents/{monitor.agent_id}/monitors")
    expect(page.get_by_role("table")).to_contain_text("Caída real")
    assert_accessible(page)
    page.get_by_role("button", name="Notificaciones").click()
    page.locator("#notifications").get_by_role("link", name="Citas · Guardia").click()
    chart = page.get_by_role("img", name="en cada periodo")
    expect(chart.locator(".trend-interval")).to_have_count(4)
    expect(chart.locator(".trend-version-name")).to_have_text("v1")
    page.get_by_label("Medida").select_option("relevance")
    expect(page.get_by_role("columnheader", name="Relevancia")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("button", name="Pausar").click()
    expect(page.get_by_role("button", name="Reanudar")).to_be_focused()
    page.get_by_role("button", name="Más acciones").click()
    page.get_by_role("button", name="Eliminar").click()
    page.get_by_role("dialog").or_(page.get_by_role("alertdialog")).get_by_role("button", name="Eliminar").click()
    expect(page.get_by_text("Nada vigila a este agente todavía")).to_be_visible()
