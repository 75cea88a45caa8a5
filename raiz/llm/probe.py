"""Asks a provider what it offers, and tries whether a model can do what Raíz needs of it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from raiz.llm.calls import Call, Entry, ModelSays, ToolRequest, ToolSays, ToolSpec, UserSays
from raiz.llm.errors import Failed, Failure, Outage, PassingFault, ProviderDown
from raiz.llm.lineup import Lineup
from raiz.llm.provider import AGENT, Provider
from raiz.llm.structured import TURNS_OF_TIME, Answer
from raiz.llm.transport import Transport

Ability = Literal["tools", "history", "schema", "long_prompt"]

SECONDS_TO_LIST = 15
LONG_PROMPT_LINES = 550  # About 6,000 tokens: an ordinary conversation to judge, and more than Ollama's default.
CLINICS = "You answer for a chain of clinics. Always look opening hours up with the tool."
QUESTION = UserSays("When is the clinic in Lima open?")
HOURS = "From 8:00 to 18:00."
OPENING_HOURS = ToolSpec(
    "opening_hours",
    "Gives the opening hours of a city's clinic.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)


class Mood(Answer):
    # The prompt names neither field, so a model that was not shown the schema cannot pass by luck.
    sentiment: Literal["pleased", "upset"]
    is_question: bool


class Unable(Exception):
    """The model answered, but not in the way that it was asked to."""


@dataclass(frozen=True)
class ProbeFinding:
    ability: Ability
    model: str
    problem: str = ""  # A Failure, an Outage, UNABLE or RATE_LIMITED. Empty when it worked.
    detail: str = ""
    milliseconds: float = 0


async def listed_models(provider: Provider) -> list[str]:
    """Raises Failed or ProviderDown."""
    transport = Transport(provider)
    try:
        async with asyncio.timeout(SECONDS_TO_LIST):
            return await transport.list_models()
    except (PassingFault, TimeoutError):
        raise ProviderDown(Outage.UNAVAILABLE, "") from None
    finally:
        await transport.close()


async def probe(lineup: Lineup) -> list[ProbeFinding]:
    """There are no retries, and a model that is down is not asked again: someone is waiting to learn what is wrong."""
    agent = lineup.model_for(AGENT)
    wanted: list[tuple[Ability, str]] = [("tools", agent), ("history", agent)]
    wanted += [("schema", model) for model in dict.fromkeys([lineup.judge, lineup.customer])]
    if not lineup.provider_for(lineup.judge).is_trial:  # Its context is known, and a CPU reads for minutes.
        wanted.append(("long_prompt", lineup.judge))
    findings: list[ProbeFinding] = []
    for ability, model in wanted:
        if not _is_down(model, findings):
            findings.append(await _try(lineup, ability, model))
    return findings


def _is_down(model: str, findings: Iterable[ProbeFinding]) -> bool:
    return any(one.model == model and one.problem in (*Outage, Failure.TIMEOUT) for one in findings)


async def _try(lineup: Lineup, ability: Ability, model: str) -> ProbeFinding:
    clock = asyncio.get_running_loop().time
    provider = lineup.provider_for(model)
    transport = Transport(provider)
    try:
        name = lineup.locate(model)[1]
        transport.load(name)
        began = clock()
        async with asyncio.timeout(provider.turn_timeout * (1 if ability in ("tools", "history") else TURNS_OF_TIME)):
            await TRIALS[ability](transport, name)
    except (Unable, ValidationError, json.JSONDecodeError):
        return ProbeFinding(ability, model, "UNABLE")
    except TimeoutError:
        return ProbeFinding(ability, model, Failure.TIMEOUT)
    except PassingFault as fault:
        return ProbeFinding(ability, model, "RATE_LIMITED" if fault.is_rate_limit else Outage.UNAVAILABLE)
    except ProviderDown as outage:
        return ProbeFinding(ability, model, outage.code)
    except Failed as failure:
        return ProbeFinding(ability, model, failure.code, failure.detail)
    finally:
        await transport.close()
    return ProbeFinding(ability, model, milliseconds=(clock() - began) * 1000)


async def _use_tool(transport: Transport, model: str) -> None:
    said, _usage = await transport.send(Call(model, CLINICS, [QUESTION], [OPENING_HOURS]))
    if not said.tool_requests:
        raise Unable
    for request in said.tool_requests:
        if request.name != OPENING_HOURS.name or not isinstance(json.loads(request.arguments), dict):
            raise Unable
    # Some servers offer tools, and then refuse their results.
    results = [ToolSays(request.id, HOURS) for request in said.tool_requests]
    await transport.send(Call(model, CLINICS, [QUESTION, said, *results], [OPENING_HOURS]))


async def _follow_history(transport: Transport, model: str) -> None:
    """As in a replay, the earlier call is one that this provider did not write."""
    request = ToolRequest("call_0_0", OPENING_HOURS.name, '{"city": "Lima"}')
    history: list[Entry] = [QUESTION, ModelSays("", [request]), ToolSays(request.id, HOURS), ModelSays(HOURS)]
    said, _usage = await transport.send(Call(model, CLINICS, [*history, UserSays("Thank you!")], [OPENING_HOURS]))
    if not (said.text or said.tool_requests):
        raise Unable


async def _fill_schema(transport: Transport, model: str) -> None:
    call = Call(
        model, "Classify it as JSON.", [UserSays("Thank you, that was quick!")], schema=Mood.model_json_schema()
    )
    try:
        Mood.model_validate_json((await transport.send(call))[0].text)
    except ValidationError:  # The server may ignore the schema, and the transport now puts it in the prompt.
        Mood.model_validate_json((await transport.send(call))[0].text)


async def _read_long_prompt(transport: Transport, model: str) -> None:
    filler = "The clinic is open on weekdays, from morning to evening.\n" * LONG_PROMPT_LINES
    text = f"The name of the clinic is Tamarindo.\n{filler}What is the name of the clinic?"
    said, _usage = await transport.send(Call(model, "Answer with one word.", [UserSays(text)]))
    if "tamarindo" not in said.text.lower():
        raise Unable


TRIALS: dict[Ability, Callable[[Transport, str], Awaitable[None]]] = {
    "tools": _use_tool,
    "history": _follow_history,
    "schema": _fill_schema,
    "long_prompt": _read_long_prompt,
}
