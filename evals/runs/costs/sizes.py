"""How large a call would be, measured on the prompt that the real code builds."""

import math
from collections.abc import Coroutine
from typing import Any

from raiz.common.json import as_text
from raiz.llm.calls import Allowance, Call, ModelSays

CHARACTERS_PER_TOKEN = 3.7
TOKENS_PER_MESSAGE = 4


class Intercepted(Exception):
    def __init__(self, call: Call) -> None:
        self.call = call


class Meter:
    """Stands where the models would, and answers nothing."""

    def turn_timeout_for(self, model: str) -> float:
        return 0

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays:
        raise Intercepted(call)


METER = Meter()


def tokens(value: Any) -> int:
    return math.ceil(len(as_text(value)) / CHARACTERS_PER_TOKEN)


def first_call(work: Coroutine[Any, Any, object]) -> int:
    """The input tokens of the first call that `work` makes to METER. It never waits, so it needs no event loop."""
    try:
        work.send(None)
    except Intercepted as intercepted:
        return _size(intercepted.call)
    raise RuntimeError("The work waited for something before it called a model.")


def _size(call: Call) -> int:
    requests = [one for entry in call.entries if isinstance(entry, ModelSays) for one in entry.tool_requests]
    texts = [
        call.whole_system,
        *(entry.text for entry in call.entries),
        *(one.name + one.arguments for one in requests),
    ]
    offered = [*map(vars, call.tools), *([call.schema] if call.schema else [])]
    return sum(map(tokens, [*texts, *offered])) + TOKENS_PER_MESSAGE * (1 + len(call.entries))
