import pytest
from django.core.management import call_command
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from raiz.agents.operations.agents import delete_agent
from raiz.conversations import store
from raiz.conversations.models import Conversation, SearchEntry
from raiz.conversations.operations.conversations import delete_conversation
from raiz.conversations.search import index
from raiz.conversations.search.words import words_of
from tests.edge import call
from tests.factories import bot, contact, make_agent, make_conversation

only_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="About FTS5")


@pytest.fixture(params=[1000, 2, 0], ids=["by reading", "by both", "by the index"])
def find(request, monkeypatch, editor):
    monkeypatch.setattr("raiz.conversations.search.finding.NEWEST", request.param)

    def find_all(text, actor=editor, **query):
        page = call("conversations.list", actor, **{"q": text, "limit": 1, **query})
        return page.rows + (find_all(text, actor, **query | {"cursor": page.next_cursor}) if page.next_cursor else [])

    return find_all


def indexed(text):
    return list(Conversation.objects.filter(id__in=index.conversations_with(words_of(text))))


def test_a_conversation_is_found_by_what_was_said_and_by_whom(editor, agent, find):
    messages = [contact("¿Atiende PEDIATRÍA mañana? 👍🏽 予約したい"), bot("Sí, en la sede Norte.")]
    person = {"name": "Íngrid Muñoz", "phone": "+57 300 123-4567"}
    wanted = make_conversation(editor, agent, messages, contact=person, externalId="wa-1042")
    make_conversation(editor, agent, [contact("Hola")], contact={"name": None, "phone": "+571119998"})

    said = ["pediatria", "Pediátr", "MAÑANA norte", "¿atiende?", "👍", "予約", "norte ingrid"]
    named = ["munoz", "+573001234567", "300 123 45 67", "4567", "wa-1042", "1042"]
    assert [text for text in said + named if find(text) != [wanted]] == []
    assert [text for text in ["pediatría sur", "iatria", "7654", "wa-1043"] if find(text)] == []


def test_results_come_newest_first_and_keep_to_the_filters(editor, outsider, agent, find):
    made = [make_conversation(editor, agent, [contact("cita" if n % 3 else "hola")]) for n in range(8)]
    closed = make_conversation(editor, make_agent(editor), [contact("cita")], status="closed")
    make_conversation(outsider, make_agent(outsider), [contact("cita")])

    assert find("cita", agentId=agent.id) == [made[7], made[5], made[4], made[2], made[1]]
    assert find("cita", status="closed") == [closed]
    assert len(find("cita")) == 6
    assert find("cita", origin="simulated") == []


def test_a_query_is_only_ever_words(editor, agent, find):
    wanted = make_conversation(editor, agent, [contact("this OR that, NOT near")])
    make_conversation(editor, agent, [contact("otra")])

    for text in ['"this" OR', "NOT (that*", "NEAR(this that)", "this' & !that:*", "^this\\", "this%"]:
        assert find(text) == [wanted], text
    for text in ["%", "_", '"', "*", "this OR otra", "this | otra", "words:this", "t_is"]:
        assert find(text) == [], text


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=60).filter(words_of))
def test_the_index_finds_any_text_by_itself(editor, agent, text):
    assert make_conversation(editor, agent, [contact(text)]) in indexed(text)


def test_a_conversation_with_more_words_than_an_index_takes_is_stored_and_found(editor, agent, find):
    messages = [contact(" ".join(f"{'ж' * 30}{part}x{n}" for n in range(2000))) for part in range(10)]
    long = make_conversation(editor, agent, [contact("z" * 5000), *messages])
    assert find("z" * 200) == [long]


def test_search_follows_a_conversation_as_it_changes(editor, agent, find):
    conversation = make_conversation(editor, agent, [contact("hola")], externalId="1", contact={"name": "Ana"})
    make_conversation(editor, agent, [contact("hola")], externalId="1", contact={"name": "Berta"})
    call("conversations.addMessage", editor, conversation.id, **bot("ecografía"))
    assert (find("ana"), find("berta hola ecografia")) == ([], [conversation])

    with transaction.atomic():
        store.roll_back(Conversation.objects.get(), {"next_position": 1})
    assert (find("ecografia"), find("berta hola")) == ([], [conversation])


def test_conversations_stored_in_bulk_are_found(agent, find):
    batch = [{"external_id": name, "messages": [contact(f"Soy {name}ita")]} for name in ("ana", "eva")]
    _, eva = store.create_conversations(agent, batch, missing_time=None)
    assert find("evaita") == [eva]


def test_erasure_leaves_no_entry(editor, agent):
    erased, _ = (make_conversation(editor, agent, [contact("biopsia")]) for _ in range(2))
    delete_conversation(editor, erased.id)
    assert SearchEntry.objects.count() == 1
    delete_agent(editor, agent.id)
    assert not SearchEntry.objects.exists()


@only_sqlite
def test_erased_words_are_purged_from_the_bytes_of_the_index(transactional_db, editor, agent):
    def index_bytes():
        with connection.cursor() as cursor:
            return b"".join(block for (block,) in cursor.execute(f"SELECT block FROM {index.INDEX}_data").fetchall())

    erased, kept = (make_conversation(editor, agent, [contact(text)]) for text in ("quimioterapia", "vacuna"))
    assert b"quimioterapia" in index_bytes()
    delete_conversation(editor, erased.id)
    index.purge_erased()
    assert b"quimioterapia" not in index_bytes()
    assert indexed("vacuna") == [kept]


@only_sqlite
def test_the_index_outlives_a_migration_that_rebuilds_its_table(transactional_db, editor, agent):
    before = make_conversation(editor, agent, [contact("antes")])
    with connection.schema_editor() as schema:
        schema._remake_table(SearchEntry)
    during = make_conversation(editor, agent, [contact("durante")])
    assert indexed("durante") == []

    call_command("migrate", verbosity=0)
    after = make_conversation(editor, agent, [contact("después")])
    assert [indexed(text) for text in ("antes", "durante", "despues")] == [[before], [during], [after]]


def test_a_phone_with_its_country_code_finds_one_stored_without(editor, agent, find):
    wanted = make_conversation(editor, agent, [contact("Hola")], contact={"phone": "310 555 0142"})
    make_conversation(editor, agent, [contact("Hola")], contact={"phone": "320 555 0142"})
    for typed in ("+57 310 555-0142", "573105550142", "0057 3105550142"):
        assert find(typed) == [wanted]
