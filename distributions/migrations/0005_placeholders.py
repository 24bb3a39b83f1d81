from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("distributions", "0004_study_meanings"),
    ]

    operations = [
        migrations.AddField(
            model_name="part",
            name="placeholders",
            field=models.JSONField(default=list, help_text="Words such as NA that were read as no call."),
        ),
        migrations.AddField(
            model_name="predictionset",
            name="placeholders",
            field=models.JSONField(default=list, help_text="Words such as NA that were read as no call."),
        ),
    ]
