"""Gives the gate the attempts of the runs that were made before it kept a record."""

import hashlib
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import migrations

WORDING = ("reply_message_id", "expectation", "preferred_response", "tool_results")
BATCH = 500


def wording(result: Any) -> str:
    """As evals.cases.copies.wording was when this was written."""
    parts = {name: value for name in WORDING if (value := getattr(result, name))}
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def past_attempts(apps: Any) -> Iterator[Any]:
    record = apps.get_model("replays", "AttemptRecord")
    runs = apps.get_model("replays", "Replay").objects.exclude(stored=None)
    for run in runs.order_by("created_at").only("stored", "model_names", "trial_model", "created_at").iterator():
        for result in run.results.filter(erased=False):  # An erased result's case is gone too.
            for number, attempt in enumerate(result.attempts):
                yield record(
                    stored_id=run.stored_id,
                    model=run.model_names["agent"],
                    trial_model=run.trial_model,
                    wording=wording(result),
                    verdict=attempt["verdict"],
                    judge=run.model_names["judge"],
                    case_id=result.case_id,
                    run_id=run.id,
                    result_id=result.id,
                    number=number,
                    created_at=result.finished_at or run.created_at,
                )


def record_past_attempts(apps: Any, schema_editor: Any) -> None:
    records = past_attempts(apps)
    while batch := list(islice(records, BATCH)):
        apps.get_model("replays", "AttemptRecord").objects.bulk_create(batch, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("replays", "0002_record_attempts")]
    operations = [migrations.RunPython(record_past_attempts, migrations.RunPython.noop)]
