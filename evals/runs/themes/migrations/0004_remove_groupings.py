import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("insights", "0003_groupings_become_runs")]

    operations = [
        migrations.RemoveField(model_name="theme", name="grouping"),
        migrations.DeleteModel(name="Grouping"),
        migrations.AlterField(
            model_name="theme",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="themes", to="insights.themerun"
            ),
        ),
    ]
