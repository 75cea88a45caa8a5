"""Times the canvas's frames in Chromium while a large flow is panned, zoomed, dragged and typed in.

python -m benchmarks.canvas [--nodes 100] [--frames 180]

Each frame gets one input event. "Work" is the processor time of the page's main thread.
"""

import argparse
import os
import random
import statistics
import tempfile
from typing import Any

import django
from playwright.sync_api import Page, sync_playwright

from benchmarks.scratch import chromium

PLAY = """async ([gesture, frames]) => {
  const [board, card] = ["#board", "[data-node-id=n4]"].map((selector) => document.querySelector(selector));
  const text = document.getElementById("node-instructions");
  const at = (turn) => ({ clientX: 900 + 150 * Math.sin(turn / 15), clientY: 450 + 150 * Math.sin(turn / 20) });
  const options = { bubbles: true, cancelable: true, isPrimary: true };
  const point = (target, type, turn) => target.dispatchEvent(new PointerEvent(type, { ...options, ...at(turn) }));
  const pinch = { ...options, ...at(0), ctrlKey: true };
  const held = { pan: board, drag: card }[gesture];
  if (held) point(held, "pointerdown", 0);
  const times = [];
  for (let turn = 0; turn <= frames; turn++) {
    times.push(await new Promise(requestAnimationFrame));
    if (held) point(held, "pointermove", turn);
    if (gesture === "zoom") board.dispatchEvent(new WheelEvent("wheel", { ...pinch, deltaY: turn % 60 < 30 ? -2 : 2 }));
    if (gesture === "type") text.dispatchEvent(new Event("input", options), (text.value += "a"));
  }
  if (held) point(held, "pointerup", frames);
  return times.slice(1).map((time, turn) => time - times[turn]);
}"""


def large_flow(size: int) -> dict[str, Any]:
    """A tree of steps, each with three branches, and one more connection for every two nodes."""
    chance, steps = random.Random(1), (size + 1) // 3
    nodes = [
        {"id": f"n{n}", "type": "step" if n < steps else "end", "label": f"Nodo {n}", "instructions": "Pregunta. " * 20}
        for n in range(size)
    ]
    pairs = [((n - 1) // 3, n) for n in range(1, size)]
    pairs += [(chance.randrange(steps), chance.randrange(size)) for _ in range(size // 2)]
    edges = [{"from": f"n{one}", "to": f"n{other}", "condition": f"Pide la opción {other}"} for one, other in pairs]
    return {"start": "n0", "nodes": nodes, "edges": edges}


def serve(size: int) -> tuple[str, str]:
    """The canvas's address, and an editor's session."""
    django.setup()
    from django.core.management import call_command
    from django.test import Client
    from django.test.testcases import LiveServerThread

    from raiz.agents.operations.agents import create_agent
    from raiz.workspaces.models import Membership, User, Workspace

    call_command("migrate", verbosity=0)
    user, client = User.objects.create(email="editor@example.com", name="Editor"), Client()
    member = Membership.objects.create(workspace=Workspace.objects.create(name="Clínica"), user=user, role="editor")
    agent = create_agent(member.actor, name="Citas", instructions="…", flow=large_flow(size))
    client.force_login(user)
    server = LiveServerThread("localhost", lambda application: application)  # type: ignore[arg-type]
    server.daemon = True
    server.start()
    server.is_ready.wait()
    return f"http://localhost:{server.port}/agents/{agent.id}?node=n4", client.cookies["sessionid"].value


def measure(page: Page, frames: int) -> None:
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def worked() -> float:
        metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
        return float(metrics["TaskDuration"]) * 1000

    print(f"{'view':10}{'gesture':9}{'median ms':>10}{'p95 ms':>8}{'work ms':>9}")
    for view, key in (("100%", "0"), ("whole", "1")):
        page.click(f"[data-zoom='{key}']")
        for gesture in ("pan", "zoom", "drag", "type"):
            before, gaps = worked(), page.evaluate(PLAY, [gesture, frames])
            work, slow = (worked() - before) / frames, statistics.quantiles(gaps, n=20)[-1]
            print(f"{view:10}{gesture:9}{statistics.median(gaps):10.1f}{slow:8.1f}{work:9.1f}")
            page.wait_for_selector("[data-when=saved]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100)
    parser.add_argument("--frames", type=int, default=180)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RAIZ_DATA_DIR=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="raiz.settings")
        address, session = serve(options.nodes)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium())
            page = browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
            page.context.add_cookies([{"name": "sessionid", "value": session, "domain": "localhost", "path": "/"}])
            page.goto(address)
            measure(page, options.frames)


if __name__ == "__main__":
    main()
