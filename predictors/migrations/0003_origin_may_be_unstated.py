from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("predictors", "0002_write_lock"),
    ]

    operations = [
        migrations.AlterField(
            model_name="confusionmatrix",
            name="origin",
            field=models.CharField(
                blank=True,
                choices=[
                    ("published", "Published"),
                    ("derived", "Derived from predictions and labels"),
                    ("reconstructed", "Reconstructed from published figures"),
                ],
                help_text="Leave empty if you do not know.",
                max_length=20,
            ),
        ),
    ]
