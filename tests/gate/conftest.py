import pytest

from evals.gate.publishing import GateUnmet
from tests.edge import call
from tests.factories import make_agent, make_kept_case, make_replay
from tests.scripted_model import BAD

CHANGE = {"instructions": "Ofrece siempre otra sede."}


@pytest.fixture
def agent(work, editor, model):
    return make_agent(editor, settings={"evalGate": True})


@pytest.fixture
def case(editor, agent):
    return make_kept_case(editor, agent)


@pytest.fixture
def other(editor, agent, case):
    return make_kept_case(editor, agent)


@pytest.fixture
def replay(editor, agent, model, work):
    """Replays CHANGE on these cases, or on all. The first `failures` replies are bad."""

    def run(*cases, failures=0, **fields):
        model.agent = [BAD] * failures + [None]
        named = {"caseIds": [case.id for case in cases]} if cases else {}
        return work(make_replay(editor, agent, **{"candidate": CHANGE} | named | fields))

    return run


@pytest.fixture
def publish(editor, agent):
    """Publishes CHANGE, and returns the new version or the reason for refusing."""

    def cite(run=None, **fields):
        try:
            return call("agents.update", editor, agent.id, **CHANGE | {"evalRunId": run and run.id} | fields).live
        except GateUnmet as unmet:
            return unmet.details["reason"]

    return cite
