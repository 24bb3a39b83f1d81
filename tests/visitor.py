"""A lab member in the admin, in the test's own process or in a browser."""

import csv
import html
import io
import re

from django.test import Client
from django.utils.html import strip_tags

from tests.lab import attached, work

BACKEND = "django.contrib.auth.backends.ModelBackend"


class Visitor:
    """Addresses are relative to /admin/, unless they start with a slash."""

    def __init__(self, member):
        self.client = Client()
        self.client.force_login(member.user, BACKEND)

    def get(self, address, **query):
        return self.client.get(_full(address), query or None)

    def post(self, address, **fields):
        return self.client.post(_full(address), fields)

    def read(self, address, **query):
        response = self.get(address, **query)
        assert response.status_code == 200, text_of(response)
        return text_of(response)

    def do(self, address, **fields):
        """Insists that the form is accepted, lets the worker finish, and returns where the form leads."""
        response = self.post(address, **fields)
        assert response.status_code == 302, text_of(response)
        work()
        return response.url

    def opened(self, address):
        """The hidden fields that a browser would send with this showing of the page's form."""
        page = self.get(address).content.decode().partition('id="main"')[2]
        return dict(re.findall(r'<input type="hidden" name="(csrfmiddlewaretoken|opened)" value="(\w+)"', page))

    def refused(self, address, **fields):
        """The form again, with its errors."""
        response = self.post(address, **fields)
        assert response.status_code == 200
        return text_of(response)

    def upload(self, files, **fields):
        fields = {"place": "existing", "proteome": "cell"} | fields
        return self.do("upload/", uploads=[attached(name, content) for name, content in files.items()], **fields)

    def table(self, address, **query):
        content = b"".join(self.get(address, **query).streaming_content).decode()
        return list(csv.reader(io.StringIO(content)))


def click(page, name, role="link"):
    """In a browser, and not in the menu."""
    page.locator("#main").get_by_role(role, name=name, exact=True).click()


def text_of(response):
    """What a reader sees of the page's main part. Markup in users' text survives only if it was escaped."""
    main = response.content.decode().partition('id="main"')[2]
    return " ".join(html.unescape(strip_tags(re.sub(r"(?s)<script.*?</script>", "", main))).split())


def _full(address):
    return address if address.startswith("/") else f"/admin/{address}"
