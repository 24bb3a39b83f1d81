from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("distributions", "0004_sheets_and_best_estimates")]

    operations = [
        migrations.RenameField(model, "basis", "rested_on")
        for model in ("benchmark", "ensemble", "memberchoice", "validation")
    ]
