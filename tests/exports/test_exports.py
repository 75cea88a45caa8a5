import csv
import io
import json

import pytest
from asgiref.sync import async_to_sync
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.cases.operations import update_case
from evals.privacy.operations import update_policy
from evals.runs.exports.formats import Csv, as_text_cell, json_line
from evals.runs.exports.operations import export_run
from raiz.common.errors import NotFound
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.evaluations.test_pages import client_of, read
from tests.factories import bot, contact, make_case, make_conversation, make_evaluation, make_kept_case, make_replay
from tests.scripted_model import BAD

ANA = {"name": "Ana Gómez", "phone": "+573001112233"}
PERSONAL = ["Gómez", "3001112233", "52123456", "ana@example.com"]


def text_of(response):
    return b"".join(response.streaming_content).decode()


def rows_of(response, delimiter=","):
    text = text_of(response)
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline=""), delimiter=delimiter))


def lines_of(response):
    return [json.loads(line) for line in text_of(response).splitlines()]


def test_an_evaluation_exports_its_scores_worst_first(api, editor, agent, model, work):
    for reply in ('Sí, "mañana"; a las 9,\nen la Sur.', BAD):
        make_conversation(editor, agent, [contact("¿Hay cita?"), bot(reply)], status="closed", closeReason="resolved")
    run = work(make_evaluation(editor, agent, "live", name='Semana "51" / año'))
    address = f"/v1/raiz/evaluations/{run.id}"

    answer = api.get(f"{address}/export")
    assert answer["Content-Disposition"] == f'attachment; filename="semana-51-ano-{run.id}.csv"'
    worst, best = rows_of(answer)
    assert (worst["score"], best["score"], best["relevance.score"], best["closeReason"]) == (
        "0",
        "100",
        "100",
        "resolved",
    )
    assert best["transcript"] == 'contact: ¿Hay cita?\nagent: Sí, "mañana"; a las 9,\nen la Sur.'

    lines = lines_of(api.get(f"{address}/export?format=jsonl"))
    assert [message["text"] for message in lines[0]["transcript"]] == ["¿Hay cita?", BAD]
    assert [line | {"transcript": 0} for line in lines] == [
        result | {"transcript": 0} for result in api.get(f"{address}/results").json()["data"]
    ]


def test_a_replay_exports_both_replies_and_a_formula_stays_text(api, editor, agent, model, work):
    make_kept_case(editor, agent, expectation="- Ofrecer otra sede")
    model.agent = "=SUM(1;2)"
    address = f"/v1/raiz/eval-runs/{work(make_replay(editor, agent)).id}/export"
    (row,) = rows_of(api.get(f"{address}?delimiter=semicolon"), ";")
    assert (row["verdict"], row["originalReply"]) == ("passed", "No quedan cupos.")
    assert (row["reply"], row["expectation"]) == ("'=SUM(1;2)", "'- Ofrecer otra sede")
    assert lines_of(api.get(f"{address}?format=jsonl"))[0]["reply"] == "=SUM(1;2)"
    assert list(api.get(f"{address}?format=xls").json()["error"]["details"]) == ["format"]


@pytest.mark.parametrize("text", ["=1", "+57", "-2", "@a", "  =1", "\n=1", "\u200b=1", "＝1", "\tx", "\rx"])
def test_what_starts_like_a_formula_gets_an_apostrophe(text):
    assert as_text_cell(text) == f"'{text}"


def test_numbers_follow_the_delimiter_and_a_cell_fits_excel():
    assert Csv("ab", ",").line({"a": 83.3333, "b": True}) == "83.33,true\r\n"
    assert Csv("ab", ";").line({"a": 83.3333}) == "83,33;\r\n"
    assert len(as_text_cell("a" + "🙂" * 20_000).encode("utf-16-le")) // 2 < 32_767


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('=+@-,;"\r\n\t \x85\u2028añ'), st.sampled_from(",;"))
def test_any_text_stays_in_its_own_cell_and_line(text, delimiter):
    line = Csv("ab", delimiter).line({"a": text, "b": "next"})
    ((cell, following),) = csv.reader(io.StringIO(line, newline=""), delimiter=delimiter)
    assert (cell.removeprefix("'"), following) == (text, "next")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert [json.loads(one) for one in json_line({"a": text}).splitlines()] == [{"a": text}]


def test_masking_covers_every_text_with_the_same_labels_and_spares_ids(api, admin, agent, model, work):
    call = {"name": "buscar", "arguments": {"id": 52123456}, "result": {"status": "ana@example.com"}}
    messages = [contact("Soy Ana Gómez, 300 111 2233, cédula 52123456"), bot("Hola, Gómez", toolCalls=[call])]
    conversation = make_conversation(admin, agent, messages, contact=ANA, status="closed", closeReason="resolved")
    case = make_case(admin, conversation, expectation="Saludar a la señora Gómez")
    update_case(admin, case.id, status="kept")
    model.agent = "Señora Gómez, su cédula es 52123456"
    replay = work(make_replay(admin, agent, repeats=2))
    addresses = [
        f"/v1/raiz/eval-runs/{replay.id}",
        f"/v1/raiz/evaluations/{work(make_evaluation(admin, agent, 'live')).id}",
    ]
    files = [f"{address}/export?format={kind}" for address in addresses for kind in ("jsonl", "csv")]
    update_policy(admin, mask_personal_data=False)
    assert all("Gómez" in text_of(api.get(file)) for file in files)

    update_policy(admin, mask_personal_data=True)
    assert [(file, one) for file in files for one in PERSONAL if one in text_of(api.get(file))] == []
    (line,) = lines_of(api.get(files[0]))
    assert (line["caseId"], line["conversationId"]) == (case.id, conversation.id)
    assert line["history"][0]["id"] == conversation.messages.first().id
    label = line["originalReply"].removeprefix("Hola, ")
    assert label.startswith("[name") and label in line["reply"] and label in line["history"][0]["text"]


def test_an_erased_conversation_leaves_its_verdict_and_no_text(editor, agent, model, work):
    case = make_kept_case(editor, agent)
    run = work(make_replay(editor, agent))
    delete_conversation(editor, case.conversation_id)
    (row,) = rows_of(export_run(editor, run.id))
    assert (row["verdict"], row["erased"], row["reply"], row["history"]) == ("passed", "true", "", "")


def test_the_file_is_read_a_batch_at_a_time(viewer, outsider, editor, agent, model, work, monkeypatch):
    cases = [make_kept_case(editor, agent) for _ in range(3)]
    run = work(make_replay(editor, agent))
    monkeypatch.setattr("evals.runs.exports.operations.BATCH", 2)
    with pytest.raises(NotFound):
        export_run(outsider, run.id)
    download = export_run(viewer, run.id, "jsonl")

    @async_to_sync
    async def read(count):
        parts = aiter(download)
        return [await anext(parts) for _ in range(count)]

    assert read(2)[1].count(b"\n") == 2
    delete_conversation(editor, cases[0].conversation_id)
    assert json.loads(read(1)[0])["erased"]


def test_the_browser_gets_headings_and_values_in_the_readers_language(client, viewer, editor, agent, model, work):
    make_kept_case(editor, agent)
    make_conversation(editor, agent, [contact("Hola"), bot(BAD)], status="closed", closeReason="handoff")
    evaluation, replay = work(make_evaluation(editor, agent, "live")), work(make_replay(editor, agent))
    client.force_login(viewer.user)
    (row,) = rows_of(client.get(f"/runs/{evaluation.id}/export"))
    assert (row["Puntaje"], row["Cierre"], row["Incidente"]) == ("0", "Traspasada", "Sí")
    assert (row["Alucinaciones: Puntaje"], row["Conversación"]) == ("0", f"Contacto: Hola\nAgente: {BAD}")
    viewer.user.language = "en"
    viewer.user.save()
    (row,) = rows_of(client.get(f"/runs/{replay.id}/export"))
    assert (row["Verdict"], row["Unstable"], row["Original reply"]) == ("Passed", "No", "No quedan cupos.")


def test_a_comparison_of_models_exports_each_attempt_masked_and_with_its_model(api, editor, agent, model, work):
    said = [contact("Soy Ana Gómez, cc 52123456"), bot("Hola")]
    case = update_case(editor, make_case(editor, make_conversation(editor, agent, said, contact=ANA)).id, status="kept")
    model.agent = lambda request: f"Ana Gómez, {BAD}" if request["model"] == "small-20251001" else None
    models = [{"model": "agent"}, {"model": "small-20251001", "reasoningEffort": "low"}]
    run = work(call("modelComparisons.create", editor, agentId=agent.id, confirmCost=True, models=models))
    address = f"/v1/raiz/model-comparisons/{run.id}/export"

    rows = rows_of(api.get(address))
    assert [(row["caseId"], row["model"], row["reasoningEffort"], row["verdict"]) for row in rows] == [
        (case.id, "agent", "", "passed"),
        (case.id, "small-20251001", "low", "failed"),
    ]
    lines = text_of(api.get(f"{address}?format=jsonl"))
    assert BAD in lines and not any(word in lines + str(rows) for word in PERSONAL)
    assert f"/runs/{run.id}/export" in read(editor, reverse("model_comparisons:results", args=[run.id]))
    assert "Veredicto" in rows_of(client_of(editor).get(f"/runs/{run.id}/export"))[0]
    delete_conversation(editor, case.conversation_id)
    assert [(row["verdict"], row["reply"], row["erased"]) for row in rows_of(api.get(address))][1] == (
        "failed",
        "",
        "true",
    )
