"""Moves the text of documents out of stored content. No content changes, and so no hash does."""

import hashlib
from collections.abc import Iterator
from typing import Any

from django.db import migrations


def each_content(apps: Any) -> Iterator[Any]:
    """One at a time, as each may hold megabytes."""
    contents = apps.get_model("agents", "StoredContent").objects
    for key in list(contents.values_list("pk", flat=True)):
        stored = contents.get(pk=key)
        if stored.fields.get("knowledge"):
            yield stored


def move_out(apps: Any, schema_editor: Any) -> None:
    documents = apps.get_model("agents", "StoredDocument").objects
    for stored in each_content(apps):
        for document in stored.fields["knowledge"]:
            text = document.pop("text")
            document |= {"sha256": hashlib.sha256(text.encode()).hexdigest(), "size": len(text.encode())}
            if not documents.filter(agent_id=stored.agent_id, sha256=document["sha256"]).exists():
                documents.create(agent_id=stored.agent_id, sha256=document["sha256"], text=text)
        stored.save(update_fields=["fields"])


def move_back(apps: Any, schema_editor: Any) -> None:
    documents = apps.get_model("agents", "StoredDocument").objects
    for stored in each_content(apps):
        stored.fields["knowledge"] = [
            {"title": one["title"], "text": documents.get(agent_id=stored.agent_id, sha256=one["sha256"]).text}
            for one in stored.fields["knowledge"]
        ]
        stored.save(update_fields=["fields"])


class Migration(migrations.Migration):
    dependencies = [("agents", "0003_stored_documents")]

    operations = [migrations.RunPython(move_out, move_back)]
