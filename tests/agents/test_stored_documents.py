from importlib import import_module

import pytest
from django.db.migrations.loader import MigrationLoader

from raiz.agents import history
from raiz.agents.models import DraftEdit, StoredContent, StoredDocument

KNOWLEDGE = [
    {"title": "Precios", "text": "Ecografía: $90.000"},
    {"title": "Copia", "text": "Ecografía: $90.000"},
    {"title": "Sedes", "text": "Norte y Sur"},
]


@pytest.fixture
def address(api, agent):
    """Of an agent that has published its knowledge three times."""
    address = f"/v1/raiz/agents/{agent.id}"
    for number in range(3):
        assert api.patch(address, {"instructions": f"Regla {number}", "knowledge": KNOWLEDGE}).status_code == 200
    return address


def test_versions_share_the_text_of_their_documents(api, address):
    assert sorted(StoredDocument.objects.values_list("text", flat=True)) == ["Ecografía: $90.000", "Norte y Sur"]
    assert "Norte" not in str(list(StoredContent.objects.values("fields")))
    versions = api.get(f"{address}/versions").json()["data"]
    assert [version["content"]["knowledge"] for version in versions[:3]] == [KNOWLEDGE] * 3


def test_the_migration_changes_no_content_and_no_hash(address):
    migration = import_module("raiz.agents.migrations.0004_store_each_document_once")
    apps = MigrationLoader(None).project_state(("agents", "0003_stored_documents")).apps
    today = list(StoredContent.objects.order_by("pk").values())
    migration.move_back(apps, None)
    StoredDocument.objects.all().delete()
    assert StoredContent.objects.values_list("fields", flat=True).latest("pk")["knowledge"] == KNOWLEDGE
    migration.move_out(apps, None)
    assert (list(StoredContent.objects.order_by("pk").values()), StoredDocument.objects.count()) == (today, 2)
    assert all(stored.content.sha256 == stored.sha256 for stored in StoredContent.objects.all())


def test_the_drafts_history_refers_to_a_stored_document_and_brings_it_back(api, agent, address):
    assert api.patch(f"{address}/draft", {"knowledge": KNOWLEDGE[:2]}).status_code == 200
    edit = DraftEdit.objects.latest("number")
    assert "Norte" not in str(edit.replaced)
    assert history.brought_back(edit.agent.draft.content, edit).fields()["knowledge"] == KNOWLEDGE


def test_a_page_of_versions_ends_before_its_documents_grow_too_large(api, address, monkeypatch):
    monkeypatch.setattr("raiz.agents.operations.agents.PAGE_OF_KNOWLEDGE", 100)
    first = api.get(f"{address}/versions").json()
    rest = api.get(f"{address}/versions", {"cursor": first["nextCursor"]}).json()
    assert [[version["number"] for version in page["data"]] for page in (first, rest)] == [[4, 3], [2, 1]]
