import subprocess
import sys

import pytest

NEEDED_BY_A_CALL = ["pydantic_ai.direct", "genai_prices.data", "openai.lib.streaming"]
SLOW_AND_SELDOM_USED = ["anthropic", "google.genai", "mcp"]


@pytest.mark.slow
def test_services_are_forked_with_what_a_call_needs_and_no_other_slow_library():
    names = NEEDED_BY_A_CALL + SLOW_AND_SELDOM_USED
    script = (
        "import sys, raiz.asgi, raiz.urls; from evals.runs.engine.runner import preload; preload();"
        f"print(*[name for name in {names} if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == NEEDED_BY_A_CALL
