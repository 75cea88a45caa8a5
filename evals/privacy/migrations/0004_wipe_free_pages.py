from contextlib import suppress
from typing import Any

from django.db import OperationalError, migrations


def wipe_free_pages(apps: Any, schema_editor: Any) -> None:
    """Until Raíz asked for `secure_delete`, some builds of SQLite left erased text in the file's unused space."""
    if schema_editor.connection.vendor == "sqlite":
        with suppress(OperationalError):  # A disk with no room for the copy must not stop the upgrade.
            schema_editor.execute("VACUUM")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("privacy", "0003_masking_by_default")]

    operations = [migrations.RunPython(wipe_free_pages, migrations.RunPython.noop)]
