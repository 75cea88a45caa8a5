from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("monitors", "0004_code_checks")]

    # Only the class is renamed. Its table stays as it is.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("check", "monitors_check"),
                migrations.RenameModel("Check", "MonitorCheck"),
            ]
        )
    ]
