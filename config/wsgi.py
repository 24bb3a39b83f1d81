"""The web application, for any WSGI server."""

import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()
# Django would load the views during the first request.
import_module(settings.ROOT_URLCONF)
# All that is loaded by now stays, and the collector would spend a tenth of a second of some request looking it over.
gc.freeze()
