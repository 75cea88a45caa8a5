"""In 0.1.0, `evalGateStrict: false` was the default and waived nothing, so no agent keeps it as a waiver."""

from typing import Any

from django.db import migrations

from raiz.common.ids import new_id


def require_every_case(apps: Any, schema_editor: Any) -> None:
    for agent in list(apps.get_model("agents", "Agent").objects.filter(chosen_settings__evalGateStrict=False)):
        agent.chosen_settings["evalGateStrict"] = True
        agent.save(update_fields=["chosen_settings"])
        agent.setting_changes.create(id=new_id("chg"), setting="evalGateStrict", value=True, created_by="Raíz")


class Migration(migrations.Migration):
    dependencies = [("gate", "0001_initial")]
    operations = [migrations.RunPython(require_every_case, migrations.RunPython.noop)]
