import asyncio
from contextlib import ExitStack

import pytest

from raiz.llm.calls import Allowance, Call, UserSays
from raiz.llm.client import ModelClient
from raiz.llm.lineup import Lineup
from raiz.llm.provider import Provider
from tests.llm.stand_ins import StandIn

HELLO = Call("agent", "Agendas citas.", [UserSays("Hola")])


@pytest.fixture
def using(model):
    """`using(work)` runs `work(client)` against the scripted model, and returns its result."""

    def use(work, **provider):
        async def with_client():
            connection = Provider(**{"base_url": model.url, "api_key": "test-key"} | provider)
            async with ModelClient(Lineup.of(connection)) as client:
                return await work(client)

        return asyncio.run(with_client())

    return use


@pytest.fixture
def complete(using):
    return lambda call=HELLO, seconds=30, **provider: using(
        lambda client: client.complete(call, Allowance(seconds)), **provider
    )


@pytest.fixture
def serving():
    """`serving(answer)` starts a stand-in, which stops when the test ends."""
    with ExitStack() as started:

        def serve(answer):
            server = StandIn(answer)
            started.callback(server.stop)
            return server

        yield serve
