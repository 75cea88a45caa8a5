from playwright.sync_api import expect

from raiz.llm.prices import Price
from tests.factories import make_evaluation


def test_a_repeat_shows_its_cap_and_reads_a_decimal_comma_as_cents(page, editor, agent, model, work, settings):
    settings.RAIZ_PRICES = dict.fromkeys(("agent", "customer", "judge"), Price(50, 500, 5))
    before = work(make_evaluation(editor, agent, count=4, maxCostUsd=50))
    page.goto(f"/runs/{before.id}")
    page.get_by_role("button", name="Repetir con el borrador actual").click()
    cap = page.locator('[name="maxCostUsd"]')
    expect(cap).to_have_value("50")
    cap.clear()
    cap.press_sequentially("0,05")
    cap.blur()
    expect(page.locator("#low-cap")).to_be_visible()
    page.locator("#repeat").get_by_role("button", name="Repetir", exact=True).click()
    expect(page.get_by_role("heading", name=f"{before.name} (2)")).to_be_visible()
    assert before.repeats.get().max_cost_usd == 0.05
