import json

import pytest
from playwright.sync_api import expect

from raiz.agents.models import Draft
from tests.browser.canvas import opened
from tests.factories import FLOW, make_agent


@pytest.fixture
def agent(editor):
    editor.workspace.secrets.create(name="AGENDA", host="agenda.example.com", value="x")
    return make_agent(editor, flow=FLOW)


def test_a_tool_is_built_without_json(page, agent, assert_accessible):
    opened(page, agent).get_by_text("Recursos").click()
    page.locator("#paste-definitions").click()
    page.get_by_label("Definiciones", exact=True).fill(json.dumps([{"type": "function", "name": "cancelar"}]))
    for leave in (lambda: page.keyboard.press("Escape"), page.get_by_role("button", name="Cancelar").click):
        leave()
        page.locator("#confirm [value=no]").click()
    page.get_by_role("button", name="Agregar las herramientas").click()

    page.locator("#tools-1").click()
    page.get_by_label("Resultado de ejemplo", exact=False).first.fill("Cancelada")
    page.locator("#add-parameter").click()
    page.keyboard.type("codigo")
    page.keyboard.press("Tab")
    page.get_by_label("codigo").fill("CA-1")
    page.keyboard.press("Enter")
    expect(page.locator(".tool-result")).to_have_text("Cancelada")
    expect(page.get_by_label("codigo")).to_be_focused()
    page.locator("#switch-view").click()
    expect(page.locator("textarea[name=parameters]")).to_contain_text('"codigo"')
    page.locator("#switch-view").click()
    expect(page.get_by_label("Nombre del parámetro")).to_have_value("codigo")

    def insert(button, name):
        button.click()
        page.locator("#placeholders").get_by_role("button", name=name).click()

    page.locator("[name=url]").fill("https://agenda.example.com/{sede}/")
    insert(page.locator(".tool-address [data-pick-placeholder]"), "codigo")
    page.locator("[name=inSimulation][value=call]").check()
    page.get_by_label("Método", exact=True).select_option("POST")
    for group, name, choice in (("header", "X-Key", "AGENDA"), ("body", "tel", "Teléfono")):
        page.locator(f"#add-{group}").click()
        page.keyboard.type(name)
        insert(page.locator(f"#{group}-rows [data-pick-placeholder]"), choice)
    assert_accessible(page)
    page.get_by_role("button", name="Guardar", exact=True).click()
    expect(page.locator("#field-inSimulation-notes .field-error")).to_be_visible()
    page.locator("[name=inSimulation][value=sample]").check()
    page.get_by_role("button", name="Guardar", exact=True).click()

    page.locator("#next-problem").click()
    expect(page.get_by_text("{sede}, que no es uno de sus parámetros").locator("visible=true")).to_have_count(1)
    (tool,) = Draft.objects.get().content.integration_skills
    assert tool.parameters["required"] == ["codigo"]
    assert tool.request.model_dump() == {
        "method": "POST",
        "url": "https://agenda.example.com/{sede}/{codigo}",
        "headers": {"X-Key": "{{secret.AGENDA}}"},
        "body": {"tel": "{{contact.phone}}"},
    }
