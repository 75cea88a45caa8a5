import pytest

from evals.cases.models import Case
from raiz.common.errors import InvalidInput
from tests.edge import call
from tests.factories import bot, contact, make_conversation, make_evaluation
from tests.scripted_model import BAD


def drawn(editor, agent, **among):
    cases = call("evalCases.sample", editor, agentId=agent.id, count=50, **among).rows
    texts = sorted(case.conversation.messages.get(pk=case.reply_message_id).text for case in cases)
    Case.objects.all().delete()
    return texts


def test_a_sample_by_tool_has_only_the_replies_that_called_it(editor, agent):
    booking = [{"name": "agendar", "arguments": {}, "result": "ok"}]
    mention = [{"name": "buscar", "arguments": {"para": "agendar"}}]
    said = [contact("Hola"), bot("Busco", toolCalls=mention), contact("Sí"), bot("Voy"), bot("Ya", toolCalls=booking)]
    make_conversation(editor, agent, said)
    make_conversation(editor, agent)
    assert drawn(editor, agent, tool="agendar") == ["Voy"]


def test_metadata_is_compared_as_people_type_it(editor, agent):
    for text, metadata in {"A": {"Sede": "Bogotá", "piso": 3}, "B": {"sede": "Bogotá"}, "C": {}}.items():
        make_conversation(editor, agent, [contact("Hola"), bot(text)], metadata=metadata)
    assert drawn(editor, agent, metadata={"sede": "bogota"}) == ["A", "B"]
    assert drawn(editor, agent, metadata={"sede": "bogota", "piso": "3"}) == ["A"]


def test_a_sample_by_score_leaves_out_what_was_never_scored(editor, agent, model, work):
    for text in (BAD, "Buena"):
        make_conversation(editor, agent, [contact("Hola"), bot(text)], status="closed")
    work(make_evaluation(editor, agent, "live", window="all"))
    make_conversation(editor, agent)
    assert drawn(editor, agent, maxScore=69) == [BAD]
    assert drawn(editor, agent, minScore=70) == ["Buena"]
    assert drawn(editor, agent, minScore=0) == ["Buena", BAD]
    with pytest.raises(InvalidInput):
        drawn(editor, agent, minScore=70, maxScore=60)


def test_the_form_draws_by_metadata_and_says_when_nothing_fits(client, editor, agent):
    make_conversation(editor, agent, metadata={"sede": "Sur"})
    client.force_login(editor.user)
    url, blank = f"/agents/{agent.id}/cases/sample", {"count": 5, "tool": "", "minScore": "", "maxScore": ""}
    assert '<option value="sede">' in client.get(url).text
    for value in ("", "Norte"):
        assert client.post(url, blank | {"field": "sede", "value": value}).status_code == 200
        assert not Case.objects.exists()
    assert client.post(url, blank | {"field": "sede", "value": "sur"}).status_code == 302
    assert Case.objects.count() == 1
