from playwright.sync_api import expect

from raiz.agents.models import Agent
from tests.deployment import deployment
from tests.factories import make_replay, make_written_case

__all__ = ["deployment"]


def test_an_agent_that_runs_elsewhere_is_tried_created_and_tested(page, editor, deployment, work, assert_accessible):
    editor.workspace.secrets.create(name="PRUEBAS", host="127.0.0.1", value="clave-de-pruebas")
    page.goto("/")
    page.get_by_role("button", name="Nuevo agente").click()
    page.get_by_role("button", name="n8n").click()
    form = page.locator("#endpoint-form")
    form.locator("[name=name]").fill("Citas")
    form.locator("[name=instructions]").fill("Agenda citas.")
    form.locator("[name=url]").fill(deployment.url)
    form.locator("summary").click()
    page.locator("#add-header").click()
    page.keyboard.type("X-Key")
    form.locator("[data-pick-placeholder]").click()
    form.locator("[data-cite='secret.PRUEBAS']").click()
    deployment.answer = "<html>Sign in</html>"
    page.locator("#try-endpoint").click()
    expect(form.get_by_role("alert")).to_contain_text("<html>Sign in</html>")
    deployment.answer = {"output": "Hay cupo el jueves."}
    page.locator("#try-endpoint").click()
    expect(form.get_by_role("status")).to_contain_text("Hay cupo el jueves.")
    assert deployment.requests[-1].headers["X-Key"] == "clave-de-pruebas"
    assert_accessible(page)
    form.locator("[type=submit]").click()

    page.wait_for_url("**/agents/*")
    page.locator("#edit-endpoint").click()
    form.locator("[name=release]").fill("enero.1")
    form.locator("[type=submit]").click()
    expect(page.locator(".endpoint-card")).to_contain_text("enero.1")
    for what_does_not_apply in ("#field-modelChoice", "#lone-card", "#board", "#reach"):
        expect(page.locator(what_does_not_apply)).to_be_hidden()
    page.locator("#test-toggle").click()
    page.locator("#composer textarea").fill("Hola")
    page.keyboard.press("Enter")
    expect(page.locator("#chat-log")).to_contain_text("Hay cupo el jueves.")

    agent = Agent.objects.get()
    make_written_case(editor, agent, checks=[{"says": "jueves"}])
    page.goto(f"/runs/{work(make_replay(editor, agent, candidate=agent.draft.candidate)).id}")
    expect(page.locator("#from-deployment")).to_contain_text("enero.1")
