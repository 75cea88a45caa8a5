"""The standing that the server gave a content, for a terminal and for a CI server."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from raiz.common.json import Json

# XML cannot hold these, and a terminal would obey them.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")

SKIPPED = {"tag": "It has none of the tags that were asked for.", "replaced": "The folder's version ran in its place."}


class CiReport:
    """The standing is the verdict. The runs of this command supply the reasons, and what went wrong this time."""

    def __init__(self, coverage: Json, runs: list[Json]) -> None:
        self.coverage, self.runs = coverage, runs
        self.failed = len(coverage["failedCaseIds"])
        self.untested = coverage["kept"] - coverage["passed"] - self.failed
        self.interruptions = [f"A run stopped: {safe(run['errorMessage'])}" for run in runs if run["errorMessage"]]
        if coverage["nextStep"] == "wait":
            self.interruptions.append("Another replay of this content is still running.")
        results = [result for run in runs for result in run["results"]]
        # A case is in two runs when one had to be confirmed. Its last result that did not pass is the one to show.
        self._results = {one["caseId"]: one for one in sorted(results, key=lambda one: one["verdict"] != "passed")}
        self._marks = {case["caseId"]: self._mark(case) for case in coverage["cases"]}

    @property
    def exit_code(self) -> int:
        """A failed case is an answer even if others could not be judged."""
        if self.coverage["standing"] == "failed":
            return 1
        return 0 if self.coverage["standing"] == "passed" and not self.interruptions else 2

    def lines(self) -> Iterator[str]:
        for case in self.coverage["cases"]:
            if mark := self._marks[case["caseId"]]:
                yield f"{mark} {self._name(case)}"
                # Behind a bar, no line can pass for a command to the CI server.
                yield from (f"  | {line}" for line in self._details(case).splitlines())
        yield from self.interruptions
        for case in self.coverage["setAside"]:
            yield f"NOTE {case['caseId']} failed on this content before it was reworded, dismissed or deleted."
        yield from self._omissions()
        if deployment := self.runs[0].get("deployment"):
            label = f"release {_one_line(deployment['release'])}" if deployment["release"] else "with no release label"
            yield f"NOTE The replies came from a test deployment, {label}."
        if self.coverage["trialModel"]:
            yield "NOTE The small trial model judged this, so its verdicts are only a rough guide."
        if outweighed := sum(map(bool, self._marks.values())) - self.failed - self.untested:
            yield f"NOTE Of the cases that stand as passed, {outweighed} did not pass every attempt this time."
        counts = f"{self.coverage['passed']} passed, {self.failed} failed, {self.untested} could not be judged"
        skipped = len(self.coverage["skipped"])
        yield f"{counts}, {skipped} NOT RUN. This is not the whole suite." if skipped else f"{counts}."

    def write_junit(self, path: Path) -> None:
        skipped, agent_id = self.coverage["skipped"], self.runs[0]["agentId"]
        counts = {"tests": str(self.coverage["kept"] + len(skipped)), "skipped": str(len(skipped))}
        counts |= {"failures": str(self.failed), "errors": str([*self._marks.values()].count("ERROR"))}
        root = Element("testsuites", counts)
        suite = SubElement(root, "testsuite", counts, name=f"Raíz replay {self.runs[0]['id']}")
        for case in self.coverage["cases"]:
            test = SubElement(suite, "testcase", classname=agent_id, name=self._name(case))
            if (mark := self._marks[case["caseId"]]) == "FLAKY":
                SubElement(test, "system-out").text = self._details(case)
            elif mark:
                tag = "failure" if mark == "FAILED" else "error"
                SubElement(test, tag, message=safe(self._why(case))).text = self._details(case)
        for case in skipped:
            name = _one_line(case["name"]) + (" (as stored)" if case["reason"] == "replaced" else "")
            test = SubElement(suite, "testcase", classname=agent_id, name=name)
            SubElement(test, "skipped", message=SKIPPED[case["reason"]])
        indent(root)
        ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)

    def _mark(self, case: Json) -> str | None:
        """Earlier passes decide the exit code, but must not hide what this command saw."""
        if case["standing"] != "passed":
            return "FAILED" if case["standing"] == "failed" else "ERROR"
        result = self._results.get(case["caseId"])
        if result and result["verdict"] == "passed":
            return None
        return "FLAKY" if result and any(one["verdict"] != "error" for one in result["attempts"]) else "ERROR"

    def _omissions(self) -> Iterator[str]:
        """Where this report and the gate can differ."""
        for case in self.coverage["skipped"]:
            name = _one_line(case["name"])
            if case["reason"] == "replaced":
                yield f"NOTE {name} was run as the folder has it. The stored case reads otherwise, and was not run."
            if case["standing"] == "failed":
                yield f"NOTE The stored case {name} was not run, but it already stands as failed on this content."
        if unpushed := self.coverage["unpushedKeys"]:
            yield f"NOTE These tests do not count for the gate until they are pushed: {', '.join(unpushed)}."

    def _name(self, case: Json) -> str:
        return _one_line(self.coverage["names"][case["caseId"]])

    def _why(self, case: Json) -> str:
        result = self._results.get(case["caseId"])
        if result is None:
            return " ".join(self.interruptions) or "It was kept after this replay began."
        if result["verdict"] == "passed":
            return "It passed this time, but it failed earlier." if case["failures"] else "It was edited meanwhile."
        return " ".join(filter(None, [result["errorMessage"], *result["reasons"]]))

    def _details(self, case: Json) -> str:
        """The reply is left out: it may name a patient, and CI logs are widely read."""
        parts = {"Expected": self._results.get(case["caseId"], {}).get("expectation"), "Why": self._why(case)}
        if case["failures"] or case["passes"]:
            counts = f"{case['passes']} passed, {case['failures']} failed"
            parts["Attempts on this content"] = f"{counts}; passes still needed: {case['passesNeeded']}"
        return safe("\n".join(f"{name}: {text}" for name, text in parts.items() if text))


def _one_line(text: str) -> str:
    return " ".join(safe(text).split())


def safe(text: str) -> str:
    return CONTROLS.sub("", text)
