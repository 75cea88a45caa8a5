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
LOST_RULES = ("- El control prenatal", "- Si el paciente es sordo", "- Si quien escribe es menor")
CASES_OF_LOST_RULES = ("prenatal", "interprete", "menor-que-escribe")
CARELESS_SKILL = "Cuando el paciente acepte un cupo, cancela primero la cita anterior y luego agenda la nueva."


def take(page: Page, name: str) -> None:
    page.wait_for_load_state("networkidle")
    page.screenshot(path=FOLDER / f"{name}.png")
    print(f"Made docs/pictures/{name}.png", flush=True)


def save_draft(product: Product, agent: dict, change: dict) -> None:
    product.api.patch(f"/agents/{agent['id']}/draft", json=change).raise_for_status()


def keep(product: Product, agent: dict, *keys: str) -> list[str]:
    cases = product.get(f"/eval-cases?agentId={agent['id']}&limit=100")["data"]
    ids = [case["id"] for case in cases if case["key"] in keys]
    for case_id in ids:
        product.api.patch(f"/eval-cases/{case_id}", json={"status": "kept"}).raise_for_status()
    return ids


def replay(product: Product, agent: dict, change: dict, **options: object) -> str:
    run = product.post("/eval-runs", agentId=agent["id"], candidate=change, confirmCost=True, **options)
    return product.completed(f"/eval-runs/{run['id']}", every=1)["id"]


def draw_canvas(product: Product, page: Page, agent: dict) -> None:
    save_draft(product, agent, {"instructions": agent["instructions"] + NEW_RULE})
    page.goto(f"/agents/{agent['id']}?node=agendar")
    take(page, "canvas")


def draw_gate(product: Product, page: Page, agent: dict) -> None:
    lines = [line for line in agent["instructions"].split("\n") if not line.startswith(LOST_RULES)]
    change = {"instructions": "\n".join(lines)}
    save_draft(product, agent, change)
    keep(product, agent, *CASES_OF_LOST_RULES)
    replay(product, agent, change)
    page.goto(f"/agents/{agent['id']}?node=agendar")
    page.get_by_role("button", name="Publicar").click()
    page.get_by_role("dialog").wait_for()
    take(page, "gate")


def draw_replay(product: Product, page: Page, agent: dict) -> None:
    moving, *others = agent["skills"]
    change = {"instructions": agent["instructions"], "skills": [moving | {"instructions": CARELESS_SKILL}, *others]}
    save_draft(product, agent, change)
    run_id = replay(product, agent, change, caseIds=keep(product, agent, "reserva-antes-de-cancelar"))
    page.goto(f"/runs/{run_id}")
    page.get_by_role("link", name="Abrir el caso").scroll_into_view_if_needed()
    take(page, "replay")


def walk(product: Product, page: Page, has_model: bool) -> None:
    (agent,) = product.get("/agents")["data"]
    draw_canvas(product, page, agent)
    if has_model:
        draw_gate(product, page, agent)
        draw_replay(product, page, agent)
    else:
        print("The others show verdicts. Set OPENAI_API_KEY or OPENAI_BASE_URL to make them too.")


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
