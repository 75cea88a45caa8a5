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

from evals.checks.replay_judge import Attempt, Expected, judge_reply
from raiz.llm.client import ModelClient
from raiz.llm.errors import Failed
from raiz.llm.provider import Provider
from raiz.runtime.content import Content
from raiz.runtime.transcript import Reply, Said


async def main(file: Path) -> None:
    provider = Provider(
        base_url=os.environ.get("OPENAI_BASE_URL", ""),
        api_key=os.environ.get("OPENAI_API_KEY", ""),
        model=os.environ.get("RAIZ_JUDGE_MODEL") or os.environ.get("RAIZ_MODEL", ""),
        turn_timeout=float(os.environ.get("RAIZ_TURN_TIMEOUT", 40)),
    )
    cases, agreed = json.loads(file.read_text("utf-8"))["cases"], 0
    async with ModelClient(provider) as models:
        for case in cases:
            history = [Said(message["role"], message["text"]) for message in case["history"]]
            original = Reply(history, len(history), [Said("agent", "")])
            question = (Content(instructions=""), original, Expected(case["expectation"]), Attempt(case["reply"]))
            try:
                ruling = await judge_reply(models, provider.judge, *question)
            except Failed as failure:
                print(f"{case['id']}: not judged ({failure.code})", flush=True)
                continue
            agreed += ruling.verdict == case["expected"]
            print(
                f"{case['id']}: {ruling.verdict}, labelled {case['expected']}. {' '.join(ruling.reasons)}", flush=True
            )
    print(f"{agreed} of {len(cases)} judged as labelled")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
