from django.db import migrations, models

import raiz.trial.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="TrialModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.TextField(blank=True)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("waiting", "Getting ready"),
                            ("installing", "Installing llama.cpp"),
                            ("downloading", "Downloading"),
                            ("loading", "Loading"),
                            ("ready", "Ready to use"),
                            ("failed", "Could not start"),
                        ],
                        default="waiting",
                        max_length=11,
                    ),
                ),
                ("downloaded", models.PositiveBigIntegerField(default=0)),
                ("problem", models.CharField(blank=True, max_length=20)),
                ("problem_detail", models.TextField(blank=True)),
                ("port", models.PositiveIntegerField(default=raiz.trial.models.free_port)),
                ("key", models.CharField(default=raiz.trial.models.new_key, max_length=64)),
            ],
        ),
    ]
