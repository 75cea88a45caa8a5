import re
import threading

import pytest
from playwright.sync_api import expect

from evals.runs.evaluations.models import Evaluation
from raiz.accounts.operations.invitations import setup_path
from raiz.agents.operations.drafts import get_draft
from tests import edge
from tests.browser.test_accounts import fill_account, press
from tests.browser.test_canvas import card, opened
from tests.factories import (
    FLOW,
    SLOTS_TOOL,
    bot,
    contact,
    make_agent,
    make_conversation,
    make_evaluation,
    make_kept_case,
)
from tests.scripted_model import BAD

BEHAVIOR = "El paciente pide una sede que no tiene cupos."


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW, integrationSkills=[SLOTS_TOOL])


@pytest.fixture
def judge_turns(model, background_worker):
    """The judge answers once for each `release()`."""
    turns = threading.Semaphore(0)
    model.judge = lambda request: turns.acquire(timeout=60) and None
    yield turns
    turns.release(100)


def row(page, name):
    return page.locator("#runs tbody tr").filter(has=page.get_by_role("link", name=name, exact=True))


def act_on(page, name, action):
    page.get_by_role("button", name=f"Acciones para {name}", exact=True).click()
    page.locator(".menu:popover-open").get_by_text(action).click()


def fill_simulation(page, name, count):
    page.locator("#run-name").fill(name)
    page.get_by_label("Comportamiento a probar").fill(BEHAVIOR)
    page.get_by_role("radio", name="Otro").check()
    page.get_by_label("Otra cantidad").fill(str(count))


def test_an_evaluation_is_followed_live_while_a_node_is_edited(page, editor, agent, judge_turns, assert_accessible):
    opened(page, agent).evaluate("window.isSamePage = true")
    card(page, "agendar").click()
    text = page.locator("#node-instructions")
    text.fill("Ofrece otra sede.")
    place = card(page, "agendar").bounding_box()
    press(page, "Evaluaciones")
    expect(page.get_by_text("Aún no hay evaluaciones")).to_be_visible()
    press(page, "Nueva evaluación")
    fill_simulation(page, "Sin cupo", 3)
    press(page, "Ejecutar evaluación")
    expect(page.get_by_text("La evaluación empezó")).to_be_visible()
    expect(row(page, "Sin cupo")).to_contain_text(re.compile(r"0/3\s+Evaluando"))
    assert Evaluation.objects.get().stored.content.flow.node("agendar").instructions == "Ofrece otra sede."

    page.get_by_role("button", name="Acciones para Sin cupo").click()
    page.keyboard.press("ArrowDown")
    judge_turns.release()
    expect(row(page, "Sin cupo")).to_contain_text("1/3")
    expect(page.get_by_role("link", name="Ver resultados")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Escape")

    text.press("End")
    page.keyboard.type(" Luego con")
    judge_turns.release(2)
    expect(row(page, "Sin cupo")).to_contain_text(re.compile(r"Completado\s+100"))
    page.keyboard.type("fírmala.")
    expect(page.locator("#toasts").get_by_role("link", name="Sin cupo")).to_be_visible()
    expect(page.locator("#runs [hx-trigger*=every]")).to_have_count(0)

    narrow = page.locator("#side-panel").bounding_box()["width"]
    press(page, "Ampliar el panel")
    assert page.locator("#side-panel").bounding_box()["width"] > narrow
    press(page, "Cerrar el panel")
    expect(text).to_have_value("Ofrece otra sede. Luego confírmala.")
    expect(page.locator("[data-when=saved]")).to_be_visible()
    assert get_draft(editor, agent.id).content.flow.node("agendar").instructions == text.input_value()
    assert card(page, "agendar").bounding_box() == place
    assert page.evaluate("window.isSamePage")


def test_an_evaluation_is_duplicated_cancelled_and_deleted(page, editor, agent, model, assert_accessible):
    make_kept_case(editor, agent)
    own = {"name": "Mayor", "description": "Escribe despacio, y con errores."}
    original = make_evaluation(editor, agent, name="Sin cupo", personalities=[own, {"key": "hurried"}])
    page.goto(f"/agents/{agent.id}/evaluations")
    act_on(page, "Sin cupo", "Duplicar configuración")
    expect(page.locator("#run-name")).to_have_value("Sin cupo (2)")
    for origin in ("Tráfico en vivo", "Reproducir casos", "Simular con IA"):
        page.get_by_role("radio", name=origin).check()
        assert_accessible(page)
    page.locator("summary[aria-label='Otro criterio']").click()
    other = page.get_by_role("group", name="Otro criterio")
    other.get_by_label("Nombre").fill("Calidez")
    page.keyboard.press("Enter")
    expect(other.get_by_label("Qué hace")).to_be_focused()
    page.keyboard.type("Trata al paciente con calidez.\n")
    expect(page.get_by_role("checkbox", name="Calidez")).to_be_checked()
    press(page, "Ejecutar evaluación")
    expect(row(page, "Sin cupo (2)")).to_contain_text("Evaluando")
    copy = Evaluation.objects.get(name="Sin cupo (2)").config
    assert copy["criteria"].pop()["name"] == "Calidez"
    assert (copy["count"], copy["behavior"]) == (2, original.config["behavior"])
    assert {one["key"] for one in copy["personalities"]} == {"mayor", "hurried"}
    assert copy["criteria"] == original.config["criteria"]

    act_on(page, "Sin cupo (2)", "Cancelar")
    expect(row(page, "Sin cupo (2)")).to_contain_text("Cancelado")
    act_on(page, "Sin cupo (2)", "Eliminar")
    expect(page.get_by_role("alertdialog")).to_contain_text("no se puede deshacer")
    press(page, "Eliminar")
    expect(page.locator("#runs tbody tr")).to_have_count(1)
    expect(page.locator("#side-panel > section")).to_be_focused()
    assert Evaluation.objects.get() == original


def test_a_first_visit_reaches_a_first_result(open_page, judge_turns, assert_accessible):
    page = open_page()
    page.goto(setup_path())
    page.get_by_label("Clínica o equipo").fill("Andina")
    fill_account(page, "luz@example.com")
    press(page, "Crear el espacio de trabajo")
    page.get_by_role("button", name="ejemplo").first.click()
    expect(page.locator("#board")).to_have_class(re.compile("is-drawn"))
    press(page, "Evaluaciones")
    press(page, "Nueva evaluación")
    press(page, "Ejecutar evaluación")
    expect(page.locator("#run-name")).to_have_attribute("aria-invalid", "true")
    fill_simulation(page, "Primera", 2)
    press(page, "Ejecutar evaluación")
    page.get_by_role("link", name="Primera").click()
    expect(page.get_by_text("0 de 2 terminadas")).to_be_visible()
    assert_accessible(page)
    judge_turns.release()
    expect(page.locator(".result-list .row-link")).to_have_count(1)
    page.get_by_label("Cierre").select_option("resolved")
    expect(page).to_have_url(re.compile("closing=resolved"))
    judge_turns.release()
    expect(page.locator("#figures").get_by_text("Saludable")).to_be_visible()
    expect(page.get_by_role("img", name="100 de 100").first).to_be_visible()
    expect(page.locator(".result-list .row-link")).to_have_count(2)
    expect(page.get_by_label("Cierre")).to_have_value("resolved")


def test_a_reason_shows_its_evidence_and_a_viewer_only_reads(
    open_page, editor, viewer, agent, model, work, assert_accessible
):
    call = {"name": "buscar_cupos", "arguments": {"sede": "Norte"}, "result": {"cupos": []}}
    talk = [contact("Hola"), bot("Buenos días"), contact("¿Hay cita?"), bot(BAD, toolCalls=[call], latencyMs=1200)]
    make_conversation(editor, agent, talk, status="closed", closeReason="abandoned")
    make_conversation(editor, agent, status="closed", closeReason="resolved")
    model.judge = lambda request: {
        "relevance": {"reason": "Saluda bien.", "evidence": [2], "score": 90},
        "hallucination": {"reason": "Inventa un cupo.", "evidence": [4], "score": 10}
        if BAD in request["messages"][-1]["content"]
        else {"reason": "Nada inventado.", "evidence": [], "score": 100},
    }
    run = work(make_evaluation(editor, agent, "live", criteria=[{"key": "relevance"}, {"key": "hallucination"}]))

    page = open_page(editor)
    page.goto(f"/runs/{run.id}")
    expect(page.locator(".result-list > li")).to_contain_text(["Inventa un cupo.", "95"])
    assert_accessible(page)
    page.get_by_label("Cierre").select_option("abandoned")
    expect(page.locator(".result-list > li")).to_have_count(1)
    page.locator(".result-list .row-link").click()
    expect(page.locator(".is-highlighted")).to_contain_text([re.compile(rf"{BAD}.*1,2\ss", re.DOTALL)])
    page.get_by_role("button", name="Saluda bien.").press("Enter")
    expect(page.locator(".is-highlighted .bubble")).to_have_text(["Buenos días"])
    page.get_by_text("buscar_cupos").click()
    expect(page.get_by_text('"sede": "Norte"')).to_be_visible()
    assert_accessible(page)
    press(page, "Incorrecta")
    page.locator("[name=expectation]").fill("No inventar cupos que la agenda no dio.")
    page.locator("dialog[open] [type=submit]").click()
    expect(page.locator(".reply-case")).to_be_visible()

    reader = open_page(viewer, viewport={"width": 390, "height": 844})
    reader.goto(page.url)
    expect(reader.locator(".reply-case")).to_be_visible()
    expect(reader.get_by_role("button", name="Incorrecta")).to_have_count(0)
    reader.locator(".back-link").click()
    expect(reader.get_by_label("Cierre")).to_have_value("abandoned")
    reader.get_by_role("link", name="Configuración").click()
    assert_accessible(reader)
    press(reader, "Evaluaciones")
    reader.get_by_role("button", name="Acciones para").click()
    expect(reader.locator(".menu:popover-open .menu-item")).to_have_text(["Ver resultados"])
    expect(reader.get_by_role("button", name="Nueva evaluación")).to_have_count(0)
    assert_accessible(reader)


def test_a_repeat_says_whether_the_change_helped(page, editor, agent, model, work, assert_accessible):
    model.agent = lambda request: None if "Mejorado" in request["messages"][0]["content"] else BAD
    before = work(make_evaluation(editor, agent, count=6))
    edge.call("drafts.update", editor, agent.id, instructions="Mejorado.")
    page.goto(f"/runs/{before.id}")
    press(page, "Repetir con el borrador actual")
    press(page, "Repetir")
    expect(page.get_by_role("heading", name=f"{before.name} (2)")).to_be_visible()
    page.get_by_role("link", name="Comparar", exact=True).click()
    expect(page.get_by_text("aparece cuando")).to_be_visible()
    work()
    expect(page.get_by_role("heading", name="Sí, mejoró")).to_be_visible()
    expect(page.locator("details[open] .side-by-side")).to_contain_text(BAD)
    expect(page.locator("ins")).to_have_text("Mejorado.")
    assert_accessible(page)
