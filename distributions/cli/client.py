"""Calls to a running service's REST API."""

import os
import re
from typing import Any

import httpx

from predictors.domain.errors import InputError

API = "/api/v1/"
# The answer to a large upload comes only once the service has stored it.
TIMEOUT = httpx.Timeout(600, connect=10)


class Refusal(InputError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Unreachable(InputError):
    """The service, or a proxy in front of it, may be back in a moment."""


class Client(httpx.Client):
    """A client of the REST API. It follows no redirect, so the token goes only to the address that the user gave."""

    def __init__(self, url: str) -> None:
        token = os.environ.get("PROTCENSUS_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError("set PROTCENSUS_TOKEN to your API token; `protcensus token USER` on the server prints one")
        super().__init__(base_url=_api_root(url), headers={"Authorization": f"Token {token}"}, timeout=TIMEOUT)

    def call(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        try:
            response = self.request(method, path, headers={"Accept": "application/json"}, **content)
        except httpx.RequestError as error:
            raise Unreachable(f"cannot reach {self.base_url}: {error or type(error).__name__}") from error
        status = f"{response.url} answered {response.status_code} {response.reason_phrase}"
        if response.is_redirect:
            target = response.headers.get("location")
            raise InputError(f"{status}, to {target}. The token is not sent on: give that service's address as --url")
        try:
            body = response.json()
        except ValueError:
            body = None
        if response.is_success and isinstance(body, dict):
            return body
        if response.status_code in (502, 503, 504):
            raise Unreachable(status)
        if not (isinstance(body, dict) and "detail" in body):
            doubt = response.is_success or response.status_code == 404
            raise Refusal(response.status_code, status + "; is this the address of a protcensus service?" * doubt)
        hint = " Check PROTCENSUS_TOKEN." if response.status_code == 401 else ""
        raise Refusal(response.status_code, f"{body['detail']}{hint}")


def _api_root(url: str) -> str:
    """The API's address, from the service's or that of its API or admin."""
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise InputError(f"--url is not an address: {error}") from error
    if address.scheme not in ("http", "https") or not address.host or address.userinfo or address.query:
        raise InputError("--url must be the service's plain address, such as http://127.0.0.1:8000")
    root = re.sub(r"(/api/v1|/admin)?/*$", "", address.path, count=1)
    return str(address.copy_with(path=root + API, fragment=None))
