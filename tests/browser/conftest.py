"""A real Chromium on the real service.

`curator_page`, `contributor_page` and `viewer_page` are logged in as the users of `service.client(role)`, and take
addresses such as "/admin/". A test fails if a page logs an error or asks anything but the service for something.
"""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

LOG_IN = """
import json
from django.test import Client
from predictors.models import Role
from predictors.accounts.people import ensure_user

sessions = {}
for role in Role:
    client = Client()
    client.force_login(ensure_user(f"test-{role}", role), "django.contrib.auth.backends.ModelBackend")
    sessions[role] = client.cookies["sessionid"].value
print(json.dumps(sessions))
"""


@pytest.fixture(scope="session")
def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the browser tests need chromium on the PATH")
    return found


@pytest.fixture(scope="module")
def browser(chromium):
    # Playwright runs an event loop until it is stopped, and Django refuses queries beside one. So it ends with each
    # module, and a module of browser tests reaches the data through REST alone.
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def sessions(chromium, service):
    done = service.run("shell", "--no-imports", "-c", LOG_IN)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture
def page_for(browser, service, sessions):
    """Opens a page as that role, or with None, logged out."""
    contexts, faults = [], []

    def stop_outside_request(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def open_page(role):
        context = browser.new_context(base_url=service.url, viewport={"width": 1366, "height": 800})
        contexts.append(context)
        if role:
            context.add_cookies([{"name": "sessionid", "value": sessions[role], "url": service.url}])
        context.route(lambda url: not url.startswith(f"{service.url}/"), stop_outside_request)
        context.on("console", lambda line: line.type == "error" and faults.append(f"{line.text} {line.location}"))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def curator_page(page_for):
    return page_for("curator")


@pytest.fixture
def contributor_page(page_for):
    return page_for("contributor")


@pytest.fixture
def viewer_page(page_for):
    return page_for("viewer")
