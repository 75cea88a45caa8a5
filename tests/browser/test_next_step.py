"""Each page shows one main button, and a phone shows names whole."""

from playwright.sync_api import expect

from tests.browser.canvas import instructions, opened
from tests.factories import make_replay, make_written_case

FILLED = "rgba(0, 0, 0, 0)"  # A main button has no border.


def test_publish_is_the_main_button_only_when_it_is_the_next_step(page, editor, agent):
    publish = opened(page, agent).locator("#publish")
    expect(publish).not_to_have_css("border-top-color", FILLED)
    instructions(page).fill("Agendas citas, y saludas.")
    expect(publish).to_have_css("border-top-color", FILLED)
    page.locator("#panel-toggle").click()
    expect(publish).not_to_have_css("border-top-color", FILLED)

    make_written_case(editor, agent, status="open", checks=[{"says": "cupo"}])
    page.goto(f"/agents/{agent.id}/cases")
    expect(page.locator("#review [value=kept]")).to_have_css("border-top-color", FILLED)
    expect(publish).not_to_have_css("border-top-color", FILLED)


def test_on_a_phone_the_panel_gives_a_name_one_line_and_says_that_a_run_failed(open_page, editor, agent, model, work):
    make_written_case(editor, agent, checks=[{"says": "123"}])
    work(make_replay(editor, agent))
    page = open_page(editor, viewport={"width": 390, "height": 844})
    page.goto(f"/agents/{agent.id}/versions?evaluations")
    expect(page.locator("#runs")).to_contain_text("Con fallas")
    name, facts = (page.locator(part).bounding_box() for part in (".run-name > a", ".run-facts"))
    assert name["height"] + facts["height"] < 45
