"""Stored files in an S3-compatible bucket, which workers on other machines can reach."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from botocore import exceptions
from botocore.config import Config
from django.core.files import File
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

# The last is what a download raises once it has been cut short several times.
OUTAGES = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError, RetriesExceededError)
TRY_LATER = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class Bucket(S3Storage):
    """Storage in an S3 bucket.

    Raises ConnectionError for an outage, which jobs wait out, and OSError for a refusal, as a folder would.
    """

    def get_default_settings(self) -> dict[str, Any]:
        config = Config(connect_timeout=3, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 2})
        # By default a file that is opened is held in memory, whatever its size.
        return super().get_default_settings() | {"client_config": config, "max_memory_size": 2**23}

    def _open(self, name: str, mode: str = "rb") -> File:
        with _plain_errors():
            return super()._open(name, mode).open()  # downloads it now, rather than at the first read

    def _save(self, name: str, content: File) -> str:
        with _plain_errors():
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with _plain_errors():
            super().delete(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with _plain_errors():
            return super().listdir(name)

    def probe(self) -> None:
        with _plain_errors():
            self.connection.meta.client.head_bucket(Bucket=self.bucket_name)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except OUTAGES as error:
        raise ConnectionError("the bucket cannot be reached") from error
    except exceptions.ClientError as error:
        status, said = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"]
        passing = status >= 500 or status in TRY_LATER or said.get("Code") == "RequestTimeout"
        raise (ConnectionError if passing else OSError)(f"the bucket answered: {said.get('Message')}") from error
    except exceptions.BotoCoreError as error:
        raise OSError(f"the bucket cannot be used: {error}") from error
