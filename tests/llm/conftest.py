import asyncio

import pytest

from raiz.llm.calls import Allowance, Call, UserSays
from raiz.llm.client import ModelClient
from raiz.llm.provider import Provider

HELLO = Call("agent", "Agendas citas.", [UserSays("Hola")])


@pytest.fixture
def using(model):
    """`using(work)` runs `work(client)` against the scripted model, and returns its result."""

    def use(work, **provider):
        async def with_client():
            async with ModelClient(Provider(**{"base_url": model.url, "api_key": "test-key"} | provider)) as client:
                return await work(client)

        return asyncio.run(with_client())

    return use


@pytest.fixture
def complete(using):
    return lambda call=HELLO, seconds=30, **provider: using(
        lambda client: client.complete(call, Allowance(seconds)), **provider
    )
