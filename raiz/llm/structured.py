"""Answers that must fit a schema. One that doesn't is asked for again, and never guessed at."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from raiz.common import json
from raiz.llm.calls import Allowance, Call, UserSays
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure

TRIES = 3
TURNS_OF_TIME = 3


class Answer(BaseModel):
    """Strict schemas need every property required and no others allowed, so give no field a default."""

    model_config = ConfigDict(extra="forbid", strict=True)


Shape = TypeVar("Shape", bound=Answer)


async def ask(
    models: Models,
    model: str,
    system: str,
    material: Any,
    shape: type[Shape],
    *,
    accept: Callable[[Shape], bool] = lambda answer: True,
    failure: Failure = Failure.MODEL_ERROR,
) -> Shape:
    """`material` goes as JSON, where no text can pass for an instruction or for another speaker."""
    call = Call(model, system, [UserSays(json.dumps(material))], schema=_schema(shape))
    for _ in range(TRIES):
        try:
            said = await models.complete(call, Allowance(models.turn_timeout_for(model) * TURNS_OF_TIME))
            answer = shape.model_validate(json.loads(said.text))
        except ValueError:
            continue
        except Failed as fault:
            if fault.code is Failure.TIMEOUT:
                continue
            raise Failed(failure if fault.code is Failure.MODEL_ERROR else fault.code, fault.detail) from None
        if not (said.is_cut_off or said.is_refusal) and accept(answer):
            return answer
    raise Failed(failure)


@lru_cache(maxsize=64)
def _schema(shape: type[Answer]) -> json.Json:
    return shape.model_json_schema()
