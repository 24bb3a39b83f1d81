"""The product's settings, with a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

os.environ["PROTCENSUS_HOME"] = tempfile.mkdtemp(prefix="protcensus-tests-")
atexit.register(shutil.rmtree, os.environ["PROTCENSUS_HOME"], ignore_errors=True)
# Tests never touch the servers of a developer's own registry: they have variables of their own.
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ[name] = os.environ.get(f"TEST_{name}", "")
for name in ("PROTCENSUS_S3_BUCKET", "PROTCENSUS_PUBLIC_URL"):
    os.environ.pop(name, None)

from config.settings import *  # noqa: E402, F403

tempfile.tempdir = None  # the tests' own folders and servers belong in the system's
HOST_NAMES = ["testserver"]

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test's client lists all the static files before its first request.
WHITENOISE_AUTOREFRESH = True
