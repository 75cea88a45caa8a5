from evals.gate.operations import list_model_changes
from evals.runs.replays.standing import Coverage
from raiz.workspaces.operations.connections import ConnectionForm, add_connection
from tests.factories import make_replay
from tests.scripted_model import BAD


def counts(agent):
    (case,) = Coverage(agent, agent.content).cases
    return case.passes, case.failures


def test_passes_stop_counting_when_the_address_changes_and_not_when_the_key_does(work, admin, agent, case, settings):
    work(make_replay(admin, agent))
    settings.OPENAI_API_KEY = "rotated"
    assert (counts(agent), list_model_changes(admin)) == ((1, 0), [])
    settings.OPENAI_BASE_URL += "/elsewhere"
    assert counts(agent) == (0, 0)
    (changed,) = list_model_changes(admin)
    assert (changed.earlier_model, changed.runs) == ("agent", [])


def test_no_failure_is_cleared_by_retyping_the_address_or_adding_it_again(work, admin, agent, case, model, settings):
    model.agent = BAD
    work(make_replay(admin, agent))
    settings.OPENAI_BASE_URL = model.url.replace("127.0.0.1", "localhost")
    assert counts(agent) == (0, 1)
    add_connection(admin, ConnectionForm("compatible", base_url=model.url, model="agent"), for_every_role=True)
    assert counts(agent) == (0, 1)
