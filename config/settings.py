"""Settings come from the environment. With none set, everything is embedded in the data folder."""

import tempfile
from datetime import timedelta
from typing import Any

from config import environment as env
from config.home import private_file, private_folder, secret_key
from config.unfold import UNFOLD  # noqa: F401

HOME = private_folder(env.text("PROTCENSUS_HOME", "~/.protcensus"))
# Not the system's temporary folder, which is often small or held in memory. Old files in it are removed.
SCRATCH = private_folder(HOME / "protcensus-scratch")
tempfile.tempdir = str(SCRATCH)

SECRET_KEY = env.text("SECRET_KEY") or secret_key(HOME)
DEBUG = False

_public = env.address("PROTCENSUS_PUBLIC_URL", "https", "http")
_tls = _public.scheme == "https"
# config.guards checks the host instead of Django, whose list cannot say "any IP address".
ALLOWED_HOSTS = ["*"]
HOST_NAMES = ["localhost", _public.hostname or "", *env.text("PROTCENSUS_HOSTS").replace(",", " ").split()]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if _public.scheme else []
PROXIES = env.number("PROTCENSUS_PROXIES", 1 if _tls else 0)
if _tls:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and its preload list, would bind other services of the lab's domain.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "predictors",
    "distributions",
    "unfold",
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "config.guards.known_hosts",
    "django.middleware.security.SecurityMiddleware",
    "config.guards.Guards",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "predictors.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By name and address together, so that a stranger's guesses lock out nobody else.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "config.guards.client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_TEMPLATE = "locked.html"
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_SENSITIVE_PARAMETERS = ["username"]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.postgresql("DATABASE_URL")
    or {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": private_file(HOME / "registry.sqlite3"),
        # Without IMMEDIATE, a transaction that reads and then writes fails at once if another is writing.
        "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL", "transaction_mode": "IMMEDIATE", "timeout": 15},
    }
}
DATABASES["default"] |= {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}

STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "config.bucket.Bucket", "OPTIONS": {"bucket_name": _bucket}}
    if (_bucket := env.text("PROTCENSUS_S3_BUCKET"))
    else {"BACKEND": "config.storage.DurableFolder", "OPTIONS": {"location": private_folder(HOME / "files")}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# Static files are served from the installed packages, so there is no step that collects them.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

FILE_UPLOAD_HANDLERS = ["config.guards.MembersUploads"]
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_NUMBER_FILES = 1002  # 1,000 files, their manifest and a FASTA file
UPLOAD_LIMITS = {
    "unpacked_bytes": env.number("PROTCENSUS_MAX_BYTES", 5 * 10**9),
    "proteins": env.number("PROTCENSUS_MAX_PROTEINS", 50_000_000),
    "archive_members": env.number("PROTCENSUS_MAX_ARCHIVE_FILES", 5_000),
}

REDIS_URL = env.address("REDIS_URL", "redis", "rediss").geturl()
QUEUES = env.pairs("PROTCENSUS_QUEUES")

REST_FRAMEWORK = {
    # The first authenticator decides that missing credentials are a 401.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "predictors.api.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["predictors.api.access.HasRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "predictors.api.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "predictors.api.pages.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "predictors.api.errors.explain",
    "URL_FORMAT_OVERRIDE": None,  # `format` names a file format here
}
SPECTACULAR_SETTINGS = {
    "TITLE": "protcensus",
    "DESCRIPTION": "A lab's registry of protein predictors, with error-corrected proteome distributions.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": ["predictors.api.errors.document_errors"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"job": {"()": "config.logs.NameTheJob"}},
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {job}{message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["job"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "distributions": {"level": env.choice("PROTCENSUS_LOG_LEVEL", "INFO", "WARNING", "ERROR")},
        "django.request": {"level": "ERROR"},
        # Its one warning is that a message which arrived during a stop has been put back.
        "kombu.transport.virtual.base": {"level": "ERROR"},
    },
}
