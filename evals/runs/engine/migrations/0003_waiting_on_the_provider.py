from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("engine", "0002_prompts_of_a_run"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="is_waiting",
            field=models.BooleanField(default=False),
        ),
    ]
