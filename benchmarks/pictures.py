"""Makes the README's pictures from the example, in a scratch installation.

    python -m benchmarks.pictures

The verdicts in them are real: they come from the model that the environment names. With none, only the canvas is made.
"""

import os
import subprocess

from playwright.sync_api import Page, sync_playwright

from benchmarks.product import Product, launched
from benchmarks.scratch import MANAGE, ROOT, chromium, scratch

FOLDER = ROOT / "docs" / "pictures"
MODEL_SETTINGS = ("OPENAI_", "RAIZ_MODEL", "RAIZ_JUDGE_MODEL", "RAIZ_MAX_CONCURRENCY", "RAIZ_TURN_TIMEOUT")
NEW_RULE = "\n- Si la sede pedida no tiene cupos, busca en la otra y ofrece uno de allí."


def take(page: Page, name: str) -> None:
    page.wait_for_load_state("networkidle")
    page.screenshot(path=FOLDER / f"{name}.png")
    print(f"Made docs/pictures/{name}.png", flush=True)


def walk(product: Product, page: Page, has_model: bool) -> None:
    (agent,) = product.get("/agents")["data"]
    change = {"instructions": agent["instructions"] + NEW_RULE}
    product.api.patch(f"/agents/{agent['id']}/draft", json=change).raise_for_status()
    page.goto(f"/agents/{agent['id']}?node=agendar")
    take(page, "canvas")
    if not has_model:
        print("The others show verdicts. Set OPENAI_API_KEY or OPENAI_BASE_URL to make them too.")
        return
    for case in product.get(f"/eval-cases?agentId={agent['id']}&source=authored&limit=100")["data"]:
        if "otra sede" in case["expectation"] and case["toolResults"]:  # The reply that the new rule mends.
            product.api.patch(f"/eval-cases/{case['id']}", json={"status": "kept"}).raise_for_status()
    run = product.post("/eval-runs", agentId=agent["id"], candidate=change, confirmCost=True)
    product.completed(f"/eval-runs/{run['id']}", every=1)
    page.get_by_role("button", name="Publicar").click()
    page.get_by_role("dialog").wait_for()
    take(page, "gate")
    page.goto(f"/runs/{run['id']}")
    take(page, "replay")


if __name__ == "__main__":
    model = {name: value for name, value in os.environ.items() if name.startswith(MODEL_SETTINGS)}
    with scratch() as place, sync_playwright() as playwright:
        place["env"] |= model
        subprocess.run([*MANAGE, "example", "--workspace", "Clínica"], check=True, **place)
        with launched(place) as product:
            browser = playwright.chromium.launch(executable_path=chromium())
            address = str(product.browser.base_url)
            page = browser.new_page(base_url=address, viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
            page.context.add_cookies(
                [{"name": "sessionid", "value": product.browser.cookies["sessionid"], "url": address}]
            )
            walk(product, page, has_model=bool(model.keys() & {"OPENAI_API_KEY", "OPENAI_BASE_URL"}))
