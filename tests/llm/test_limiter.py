import asyncio
import random
import time

from raiz.llm.limiter import AdaptiveLimiter


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


def test_one_burst_of_refusals_halves_once_and_successes_bring_it_back():
    limiter, sent_at = AdaptiveLimiter(16), time.monotonic()
    for _ in range(10):
        limiter.pushed_back(sent_at)
    assert limiter.limit == 8
    for _ in range(10):
        limiter.pushed_back(time.monotonic())
    assert limiter.limit == 1
    for _ in range(200):
        limiter.succeeded()
    assert limiter.limit == 16


def test_a_pause_holds_calls_back_and_they_go_on_in_order():
    async def scenario():
        limiter, entered = AdaptiveLimiter(2), []

        async def call(number):
            async with limiter.slot():
                entered.append(number)

        limiter.pause(True)
        calls = asyncio.gather(*map(call, range(5)))
        await settle()
        assert entered == []
        limiter.pause(False)
        await calls
        assert entered == [0, 1, 2, 3, 4]

    asyncio.run(scenario())


def test_calls_cancelled_at_any_moment_neither_leak_a_slot_nor_make_one():
    async def scenario(dice):
        limiter, inside = AdaptiveLimiter(3), set()

        async def call(is_brief):
            async with limiter.slot():
                inside.add(asyncio.current_task())
                try:
                    assert len(inside) <= 3
                    await (asyncio.sleep(0) if is_brief else asyncio.Future())
                finally:
                    inside.remove(asyncio.current_task())

        calls = [asyncio.create_task(call(True)) for _ in range(30)]
        for task in dice.sample(calls, 20):
            task.cancel()
            if dice.random() < 0.3:
                await asyncio.sleep(0)
        ended = await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), 10)
        assert not any(isinstance(one, Exception) for one in ended)
        holding = [asyncio.create_task(call(False)) for _ in range(5)]
        await settle()
        assert inside == set(holding[:3])

    for seed in range(30):
        asyncio.run(scenario(random.Random(seed)))
