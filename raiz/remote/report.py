"""A finished replay, for a terminal and for a CI server."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from raiz.common.json import Json

# XML cannot hold these, and a terminal would obey them.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def exit_code(run: Json) -> int:
    """A failed case is an answer even if others could not be judged."""
    if run["failed"]:
        return 1
    return 0 if run["status"] == "completed" and run["passed"] == run["total"] else 2


def lines(run: Json) -> Iterator[str]:
    for result in run["results"]:
        if result["verdict"] != "passed":
            yield f"{result['verdict'].upper()} {result['caseId']}"
            # Behind a bar, no line can pass for a command to the CI server.
            yield from (f"  | {line}" for line in _details(result).splitlines())
    if run["errorMessage"]:
        yield f"The run stopped: {_safe(run['errorMessage'])}"
    yield f"{run['passed']} passed, {run['failed']} failed, {_undecided(run)} could not be judged. Run {run['id']}"


def write_junit(path: Path, run: Json) -> None:
    counts = {"tests": str(run["total"]), "failures": str(run["failed"]), "errors": str(_undecided(run))}
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name=f"Raíz replay {run['id']}")
    results = {result["caseId"]: result for result in run["results"]}
    for case_id in run["caseIds"]:
        case = SubElement(suite, "testcase", classname=run["agentId"], name=case_id)
        if (result := results.get(case_id)) is None:
            SubElement(case, "error", message=_safe(run["errorMessage"] or ""))
        elif result["verdict"] != "passed":
            tag = "failure" if result["verdict"] == "failed" else "error"
            SubElement(case, tag, message=_safe(_why(result))).text = _details(result)
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _why(result: Json) -> str:
    return " ".join(filter(None, [result["errorMessage"], *result["reasons"]]))


def _details(result: Json) -> str:
    """The reply is left out: it may name a patient, and CI logs are widely read."""
    return _safe(
        "\n".join(
            f"{name}: {text}" for name, text in [("Expected", result["expectation"]), ("Why", _why(result))] if text
        )
    )


def _undecided(run: Json) -> int:
    return int(run["total"] - run["passed"] - run["failed"])


def _safe(text: str) -> str:
    return CONTROLS.sub("", text)
