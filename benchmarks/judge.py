"""Scores the replay judge on labelled cases, with the model that the environment names.

    python -m benchmarks.judge CASES.json

The file holds {"cases": [{"id", "history": [{"role", "text"}], "expectation", "reply", "expected"}]},
where `expected` is "passed" or "failed".
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from evals.checks.check import Conduct
from evals.checks.replay_judge import Expected, ReplyJudge
from raiz.llm.client import ModelClient
from raiz.llm.errors import Failed
from raiz.llm.lineup import Lineup
from raiz.llm.provider import Provider
from raiz.runtime.content import Content
from raiz.runtime.transcript import Said


async def main(file: Path) -> None:
    provider = Provider(
        base_url=os.environ.get("OPENAI_BASE_URL", ""),
        api_key=os.environ.get("OPENAI_API_KEY", ""),
        model=os.environ.get("RAIZ_JUDGE_MODEL") or os.environ.get("RAIZ_MODEL", ""),
        turn_timeout=float(os.environ.get("RAIZ_TURN_TIMEOUT", 40)),
    )
    lineup = Lineup.of(provider)
    cases, agreed = json.loads(file.read_text("utf-8"))["cases"], 0
    async with ModelClient(lineup) as models:
        for case in cases:
            history = [Said(message["role"], message["text"]) for message in case["history"]]
            conduct = Conduct(Content(instructions=""), [Said("agent", case["reply"])], history)
            try:
                (finding,) = await ReplyJudge(models, lineup.judge, Expected(case["expectation"])).rule(conduct)
            except Failed as failure:
                print(f"{case['id']}: not judged ({failure.code})", flush=True)
                continue
            verdict = "passed" if finding["score"] else "failed"
            agreed += verdict == case["expected"]
            print(f"{case['id']}: {verdict}, labelled {case['expected']}. {finding['reason']}", flush=True)
    print(f"{agreed} of {len(cases)} judged as labelled")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
