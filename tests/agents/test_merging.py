"""Runs the tests of the canvas's merge and undo modules, on the Node that comes with Playwright."""

import subprocess
from importlib.resources import files
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_canvas_merges_and_undoes_two_editors_changes():
    node = next(path for path in (files("playwright") / "driver").iterdir() if path.name in ("node", "node.exe"))
    tests = Path(__file__).parent / "js" / "merging.test.js"
    ran = subprocess.run([str(node), str(tests)], capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stdout + ran.stderr
