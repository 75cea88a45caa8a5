import asyncio
from contextlib import closing

from evals.runs.engine.queue import claim
from evals.runs.engine.session import RunClient, Session
from raiz.workspaces.providers import lineup_of
from tests.factories import make_evaluation


def test_entries_saved_with_others_are_written_in_one_call_a_batch(transactional_db, admin, agent, model):
    run = make_evaluation(admin, agent)
    lease, provider, calls = claim(run.id), lineup_of(run.workspace_id), []

    async def save_two_batches():
        async with RunClient(provider) as models:
            with closing(Session(lease, models, run, deployments=None)) as session:
                for batch in ("abc", "de"):
                    for entry in batch:
                        session.save_with_others(calls.append, entry)
                    await session.flush()

    asyncio.run(save_two_batches())
    assert calls == [["a", "b", "c"], ["d", "e"]]
