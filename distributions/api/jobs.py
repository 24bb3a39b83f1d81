"""Work that was asked for."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from distributions.models import Job, Status
from distributions.models.jobs import work_remains
from predictors.api.base import Readable

JOBS = Job.objects.annotate(busy=work_remains())


class JobSerializer(serializers.ModelSerializer):
    status = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = ["id", "kind", "status", "progress", "error", "result", "event", "created", "finished"]

    def get_status(self, job: Any) -> str:
        """queued, running, failed, or done once all that follows from it can be read."""
        return Status.RUNNING if job.status == Status.DONE and job.busy else job.status


class JobViewSet(Readable):
    queryset = JOBS
    serializer_class = JobSerializer
    filterset_fields = ["kind", "status"]

    def held_at(self, moment: datetime) -> QuerySet:
        """The ones that had finished by then."""
        return Job.objects.filter(finished__lte=moment).annotate(busy=work_remains(moment))


def accepted(job: Job) -> Response:
    return Response(JobSerializer(JOBS.get(pk=job.pk)).data, 202)
