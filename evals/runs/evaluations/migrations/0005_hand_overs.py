from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0004_result_releases"),
    ]

    operations = [
        migrations.AddField(
            model_name="evaluationresult",
            name="handed_off",
            field=models.BooleanField(default=False),
        ),
    ]
