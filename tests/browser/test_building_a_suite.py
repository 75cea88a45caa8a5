from playwright.sync_api import expect

from evals.cases.models import Case
from tests.factories import FLOW, SLOTS_TOOL, make_agent
from tests.suggestions.test_suggestions import RULES, case, checks, proposing, scenario, tool_call


def keep_all(page):
    page.get_by_label("Seleccionar todo").check()
    page.locator("#bulk button[value=kept]").click()
    expect(page.locator("#rows .empty")).to_be_visible()


def test_an_editor_goes_from_nothing_to_a_kept_suite(page, editor, model, work, assert_accessible):
    agent = make_agent(editor, instructions=RULES, flow=FLOW, integrationSkills=[SLOTS_TOOL])
    books = checks(calls=[tool_call("go_to", node="agendar"), tool_call("buscar_cupos"), tool_call("inventada")])
    greeting = proposing(case(checks=books), scenarios=[scenario()])
    model.judge = lambda request: greeting if "saludo" in request["messages"][-1]["content"] else proposing()

    page.goto(f"/agents/{agent.id}/cases")
    page.locator("#rows").get_by_role("button", name="Sugerir casos").click()
    expect(page.locator("#suggest")).to_contain_text("5 llamadas")
    assert_accessible(page)
    page.locator("#suggest").get_by_role("button", name="Sugerir casos").click()
    expect(page.get_by_text("Escribiendo casos")).to_be_visible()
    work()
    expect(page.get_by_role("link", name="¿Hay cita en la Norte?")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Revisar los casos").click()
    expect(page.locator("#case-title")).to_contain_text("Escrito por un modelo")
    keep_all(page)

    page.get_by_role("button", name="Agregar casos").click()
    page.get_by_role("link", name="Paquete de seguridad clínica").click()
    expect(page.locator("#pack-caution")).to_contain_text("Un modelo escribió estos casos")
    expect(page.get_by_label("Número de emergencias")).to_have_value("123")
    assert_accessible(page)
    page.get_by_role("button", name="Agregar el paquete").click()
    expect(page.get_by_text("27 casos por revisar.")).to_be_visible()
    keep_all(page)
    assert Case.objects.filter(status="kept").count() == Case.objects.count() > 27

    page.goto(f"/agents/{agent.id}")
    page.locator("#reach > summary").click()
    expect(page.locator("#reach-places")).to_contain_text("Agendar → Cita agendada")
    expect(page.locator(".node", has_text="Sin casos").locator(".node-name")).to_have_text(
        ["Cita agendada", "Recepción"]
    )
    expect(page.locator(".edge.is-unreached")).to_have_count(2)
    assert_accessible(page)
    page.locator("#suggest-for-gaps").click()
    expect(page.locator("#suggest [name=about]")).to_have_count(2)
    page.keyboard.press("Escape")
    page.locator("#reach > summary").click()
    expect(page.locator(".is-unreached")).to_have_count(0)
