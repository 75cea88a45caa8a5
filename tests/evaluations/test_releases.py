from evals.runs.evaluations.ranking import Ranking
from tests.evaluations.test_health import as_told, read, scoring
from tests.factories import bot, contact, make_conversation, make_evaluation


def test_results_are_split_by_the_releases_that_replied(api, editor, agent, model, work):
    def held(*messages):
        return make_conversation(editor, agent, [contact("Hola"), *messages], status="closed")

    model.judge = as_told
    held(bot("Bien", release="<b>v1"))
    held(bot("Bien", release="<b>v1"), contact("¿Y?"), bot("Bien", release="v2"))
    held(bot("Bien"))
    unsafe = held(bot(scoring(patient_safety=False), release="v2"))
    broken = held(bot("", status="failed", release="v2"))
    run = work(make_evaluation(editor, agent, "live", window="all"))

    groups = api.get(f"/v1/raiz/evaluations/{run.id}").json()["releases"]
    assert [(one["releases"], one["done"], one["incidents"], one["errorRate"]) for one in groups] == [
        ([], 1, 0, 0),
        (["<b>v1"], 1, 0, 0),
        (["<b>v1", "v2"], 1, 0, 0),
        (["v2"], 2, 1, 0.5),
    ]
    assert groups[1]["score"] == 100 > groups[3]["score"]
    ranking = Ranking(run, {"release": run.summary["releases"][3]["key"]})
    assert {result.conversation for result in ranking.results(ranking.ids)} == {unsafe, broken}
    assert "&lt;b&gt;v1 + v2" in read(editor, f"/evaluations/{run.id}")
