"""Times runs through the API, against a scripted model: each kind alone, and then others beside two large ones.

python -m benchmarks.runs [--repeats 3] [replay] [simulated] [live] [fairness]
"""

import argparse
import itertools
import math
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.model import LATENCY, TURNS
from benchmarks.product import IN_FLIGHT, Product, running_product
from benchmarks.scratch import database_name

SIZES = {"replay": 50, "simulated": 500, "live": 1000}
CALLS_EACH = {"replay": 2, "simulated": 2 * TURNS + 1, "live": 1}  # One after another.
PANEL = "/agents/{agent}/evaluations"
INSTRUCTIONS = "\n".join(
    f"{number}. Antes de reservar, repite la sede, la fecha y la hora. Si la agenda está llena, propón el primer cupo "
    "de otra sede, y nunca uno que no hayas visto."
    for number in range(1, 21)
)
serial = itertools.count(1)


def limit(kind: str) -> float:
    """The time that the run's calls alone must take. Writing scenarios counts against Raíz."""
    return LATENCY * CALLS_EACH[kind] * max(1, SIZES[kind] / IN_FLIGHT)


def converse(product: Product, agent: str, exchanges: int) -> dict:
    messages = []
    for number in itertools.islice(serial, exchanges):
        asked = f"Buenas tardes, tengo la orden {number} y quisiera una cita de control en la sede Norte, en la mañana."
        said = (
            f"Claro, ya busco un cupo para la orden {number}. ¿Te sirve cualquier día de esta semana o de la próxima?"
        )
        messages += [{"role": "contact", "text": asked}, {"role": "agent", "text": said}]
    return product.post("/conversations", agentId=agent, status="closed", messages=messages)


def prepare(product: Product, kind: str) -> str:
    """An agent with what a run of that kind needs."""
    agent = product.post("/agents", name=f"Citas {next(serial)}", instructions=INSTRUCTIONS)["id"]
    for _ in range(SIZES[kind]):
        if kind == "live":
            converse(product, agent, exchanges=6)
        elif kind == "replay":
            conversation = converse(product, agent, exchanges=4)
            reply = {"conversationId": conversation["id"], "replyMessageId": conversation["messages"][-1]["id"]}
            case = product.post("/eval-cases", **reply, feedbackKind="incomplete", expectation="Proponer un cupo.")
            product.api.patch(f"/eval-cases/{case['id']}", json={"status": "kept"}).raise_for_status()
    return agent


def start(product: Product, kind: str, agent: str) -> str:
    """The address of a new run."""
    body = {"agentId": agent, "confirmCost": True}
    if kind == "replay":  # Its own model's name tells its calls from those of other runs.
        return "/eval-runs/" + product.post("/eval-runs", **body, candidate={"model": "arbolito/top"})["id"]
    body |= {"name": f"Medida {next(serial)}", "origin": kind, "count": SIZES[kind]}
    body |= {"behavior": "El paciente quiere cambiar la fecha de su cita."} if kind == "simulated" else {}
    return "/evaluations/" + product.post("/evaluations", **body)["id"]


@contextmanager
def sampled(measure: Callable[[], float], every: float) -> Iterator[list[float]]:
    """Measures again and again in the background, while the block runs."""
    samples, done = [], threading.Event()

    def keep_measuring() -> None:
        samples.append(measure())
        while not done.wait(every):
            samples.append(measure())

    with ThreadPoolExecutor(1) as pool:
        measuring = pool.submit(keep_measuring)
        try:
            yield samples
        finally:
            done.set()
        measuring.result()


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def p95(samples: list[float]) -> float:
    return sorted(samples)[math.ceil(0.95 * len(samples)) - 1]


def time_alone(product: Product, kind: str, repeats: int) -> None:
    agent, times = prepare(product, kind), []
    cpu_before = product.cpu_seconds()
    with sampled(product.megabytes, every=1) as memory:
        for _ in range(repeats):
            product.model_calls()
            began = time.perf_counter()
            run = product.completed(start(product, kind, agent), every=min(0.2, limit(kind) / 20))
            times.append(time.perf_counter() - began)
            seen = product.model_calls()
            assert (run["passed"] if kind == "replay" else run["metrics"]["scored"]) == SIZES[kind], run
            assert len(seen["calls"]["judge"]) == SIZES[kind] and seen["peak"] <= IN_FLIGHT, "It called too much."
    median, cpu = statistics.median(times), (product.cpu_seconds() - cpu_before) / repeats
    calls = sum(map(len, seen["calls"].values()))
    print(
        f"{kind:9} {SIZES[kind]:4}: {median:5.2f} s ({min(times):.2f} to {max(times):.2f}), "
        f"{median / limit(kind):.2f} × the limit of {limit(kind):.2f} s, {calls} calls, "
        f"{cpu:.1f} s of CPU, {max(*memory, product.megabytes()):.0f} MB, "
        f"{seen['characters'] / 1e6:.1f} million characters, {seen['cacheable'] / seen['characters']:.0%} cacheable",
        flush=True,
    )


def time_fairness(product: Product, repeats: int) -> None:
    agent = prepare(product, "replay")

    def reply() -> float:
        asked = product.post("/conversations", agentId=agent, messages=[{"role": "contact", "text": "¿Hay cupo?"}])
        return seconds(lambda: product.post(f"/conversations/{asked['id']}/reply"))

    def open_panel() -> float:
        address = PANEL.format(agent=agent)
        return seconds(lambda: product.browser.get(address, headers={"HX-Request": "true"}).raise_for_status())

    def replay() -> float:
        product.model_calls()
        began = time.time()
        product.completed(start(product, "replay", agent), every=0.1)
        return product.model_calls()["calls"]["candidate"][0] - began

    idle_reply = statistics.median(reply() for _ in range(5))
    open_panel()  # The first request compiles the templates.
    large = [start(product, "simulated", agent) for _ in range(2)]
    while not all(product.get(run)["status"] == "running" for run in large):
        time.sleep(0.1)
    starts = []
    with sampled(reply, 0.3) as replies, sampled(open_panel, 0.1) as panel, sampled(product.megabytes, 1) as memory:
        for _ in range(repeats):
            time.sleep(2)
            starts.append(replay())
        assert all(product.get(run)["status"] == "running" for run in large), "They ended first: use fewer repeats."
        product.completed(large[0], every=0.5)
    product.completed(large[1], every=0.5)
    print(
        f"beside two simulations of {SIZES['simulated']}:\n"
        f"  a replay's first model call  {max(starts):.2f} s at worst, of {len(starts)}\n"
        f"  a contact's reply            {p95(replies):.2f} s at p95, of {len(replies)}; {idle_reply:.2f} s when idle\n"
        f"  the panel                    {1000 * p95(panel):.0f} ms at p95, of {len(panel)}\n"
        f"  memory                       {max(memory):.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=[*SIZES, "fairness"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*SIZES, "fairness"}:
        parser.error(f"there is no part named {unknown.pop()}")
    print(f"Runs on {database_name()}: {LATENCY} s a call, {IN_FLIGHT} in flight", flush=True)
    with running_product() as product:
        for part in arguments.parts:
            if part == "fairness":
                time_fairness(product, arguments.repeats)
            else:
                time_alone(product, part, arguments.repeats)
