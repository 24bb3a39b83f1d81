from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("predictors", "0001_initial")]

    operations = [migrations.RenameModel("Ledger", "WriteLock")]
