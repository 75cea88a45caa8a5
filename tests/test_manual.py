import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from raiz.common.access import KEY_SCOPES
from raiz.workspaces.operations.credentials import create_key

ROOT = Path(__file__).parent.parent


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="The API's examples need curl and jq.")
def test_the_apis_examples_print_what_the_page_says(admin, model, live_server, background_worker):
    script = "".join(re.findall(r"```bash\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL))
    _, key = create_key(admin, name="Manual", scopes=[scope.value for scope in KEY_SCOPES])
    environment = os.environ | {"RAIZ_URL": live_server.url, "RAIZ_API_KEY": key}
    done = subprocess.run(["bash", "-e"], input=script, env=environment, capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == re.findall(r"(?m)^# (.+)$", script), done.stderr


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_every_link_in_the_manual_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_in_the_manual():
    variables = re.findall(r'env\.\w+\("(\w+)"', (ROOT / "raiz/settings.py").read_text("utf-8"))
    manual = (ROOT / "docs/operating.md").read_text("utf-8")
    assert variables
    assert [name for name in variables if f"`{name}`" not in manual] == []
