import asyncio

from evals.simulation.recording import Recording
from raiz.runtime.content import Tool
from raiz.runtime.transcript import Said, reply_with


def call(result, **arguments):
    return {"name": "cupos", "arguments": arguments, "result": result}


def recording(*, before=(), during=(), after=(), added=()):
    said = [Said("agent", "a", before), Said("contact", "b"), Said("agent", "c", during, id="m")]
    reply = reply_with([*said, Said("contact", "d"), Said("agent", "e", after)], "m")
    return Recording(reply.history, reply, added)


def ask(source, **arguments):
    answer = asyncio.run(source.answer(Tool(name="cupos"), arguments, None, None))
    return answer.match, answer.result


def test_the_cases_own_result_comes_first_and_the_most_specific_wins():
    source = recording(during=[call("recorded", sede="Sur", dia=1)], added=[call("any"), call("sur", sede="Sur")])
    assert ask(source, dia=1, sede="Sur") == ("case", "sur")


def test_a_result_with_no_conditions_yields_to_an_exact_recording():
    source = recording(before=[call("earlier", sede="Centro")], during=[call("sur", sede="Sur")], added=[call("any")])
    assert [ask(source, sede=site)[1] for site in ("Sur", "Centro", "Norte")] == ["sur", "earlier", "any"]


def test_results_are_matched_by_arguments_not_by_order():
    source = recording(during=[call("norte", sede="Norte", dia=1), call("sur", sede="Sur")])
    assert [ask(source, sede="Sur"), ask(source, dia=1.0, sede="Norte")] == [("exact", "sur"), ("exact", "norte")]


def test_a_call_repeated_in_the_reply_gets_each_result_in_turn():
    source = recording(during=[call("free"), call("taken")])
    assert [ask(source)[1] for _ in range(3)] == ["free", "taken", "taken"]


def test_the_latest_earlier_call_answers_and_never_a_later_one():
    source = recording(before=[call("old", n=1), call("new", n=1)], after=[call("later", n=2)])
    assert (ask(source, n=1), ask(source, n=2)[0], ask(source, n=True)[0]) == (("exact", "new"), "none", "none")


def test_a_similar_call_says_which_arguments_it_was_for():
    match, result = ask(recording(during=[call("c", sede="Centro"), call("n", sede="Norte")]), sede="norte ")
    assert (match, result["arguments"], result["result"]) == ("similar", {"sede": "Norte"}, "n")


def test_a_call_recorded_without_a_result_answers_nothing():
    assert ask(recording(during=[{"name": "cupos", "arguments": {}}]))[0] == "none"
