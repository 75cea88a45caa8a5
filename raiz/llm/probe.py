"""Finds out whether a provider can do the two things that Raíz needs: call a tool, and answer in a schema."""

import asyncio
import json
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from raiz.llm.calls import Call, ModelSays, ToolSays, ToolSpec, UserSays
from raiz.llm.errors import Failed, Failure, Outage, PassingFault, ProviderDown
from raiz.llm.provider import Provider
from raiz.llm.structured import Answer
from raiz.llm.transport import Transport

Ability = Literal["tools", "schema"]

OPENING_HOURS = ToolSpec(
    "opening_hours",
    "Gives the opening hours of a city's clinic.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)


class Mood(Answer):
    # The prompt names neither field, so a server that ignores the schema cannot pass by luck.
    sentiment: Literal["pleased", "upset"]
    is_question: bool


class Unable(Exception):
    """The model answered, but not in the way that it was asked to."""


@dataclass(frozen=True)
class Finding:
    ability: Ability
    model: str
    problem: str = ""  # A Failure, an Outage, UNABLE or RATE_LIMITED. Empty when it worked.
    detail: str = ""
    milliseconds: float = 0


async def probe(provider: Provider) -> list[Finding]:
    """One try at each, with no retries: someone is waiting to learn what is wrong."""
    wanted: list[tuple[Ability, str]] = [("tools", provider.resolve("arbolito/balanced"))]
    wanted += [("schema", model) for model in dict.fromkeys([provider.judge, provider.customer])]
    transport = Transport(provider)
    try:
        return [await _try(transport, ability, model, provider.turn_timeout) for ability, model in wanted]
    finally:
        await transport.close()


async def _try(transport: Transport, ability: Ability, model: str, seconds: float) -> Finding:
    clock = asyncio.get_running_loop().time
    began = clock()
    try:
        async with asyncio.timeout(seconds):
            await (_use_tool if ability == "tools" else _fill_schema)(transport, model)
    except (Unable, ValidationError, json.JSONDecodeError):
        return Finding(ability, model, "UNABLE")
    except TimeoutError:
        return Finding(ability, model, Failure.TIMEOUT)
    except PassingFault as fault:
        return Finding(ability, model, "RATE_LIMITED" if fault.is_rate_limit else Outage.UNAVAILABLE)
    except ProviderDown as outage:
        return Finding(ability, model, outage.code)
    except Failed as failure:
        return Finding(ability, model, failure.code, failure.detail)
    return Finding(ability, model, milliseconds=(clock() - began) * 1000)


async def _use_tool(transport: Transport, model: str) -> None:
    system = "You answer for a chain of clinics. Always look opening hours up with the tool."
    question = UserSays("When is the clinic in Lima open?")
    said: ModelSays = (await transport.send(Call(model, system, [question], [OPENING_HOURS])))[0]
    if not said.tool_requests:
        raise Unable
    for request in said.tool_requests:
        if request.name != OPENING_HOURS.name or not isinstance(json.loads(request.arguments), dict):
            raise Unable
    # Some servers offer tools, and then refuse their results.
    results = [ToolSays(request.id, "From 8:00 to 18:00.") for request in said.tool_requests]
    await transport.send(Call(model, system, [question, said, *results], [OPENING_HOURS]))


async def _fill_schema(transport: Transport, model: str) -> None:
    message = UserSays("Thank you, that was quick!")
    said, _usage = await transport.send(Call(model, "Classify it as JSON.", [message], schema=Mood.model_json_schema()))
    Mood.model_validate_json(said.text)
