"""The stand-alone site's settings, read from the environment. docs/operators.md lists the variables."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF

from peer_review.site.storage import data_dir, kept_secret_key

env = environ.Env()
DATA_DIR = data_dir()

DEBUG = env.bool("PEER_REVIEW_DEBUG", default=False)
SECRET_KEY = env.str("PEER_REVIEW_SECRET_KEY", default="") or kept_secret_key(DATA_DIR)
SECRET_KEY_FALLBACKS = env.list("PEER_REVIEW_OLD_SECRET_KEYS", default=[])

SITE_URL = env.str("PEER_REVIEW_URL", default="").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]

PEER_REVIEW = {
    "SITE_URL": SITE_URL,
    "ALLOWED_PRIVATE_HOSTS": env.list("PEER_REVIEW_ALLOWED_PRIVATE_HOSTS", default=[]),
    "JOB_LEASE_SECONDS": env.float("PEER_REVIEW_JOB_LEASE_SECONDS", default=40),
    "SWEEP_SECONDS": env.float("PEER_REVIEW_SWEEP_SECONDS", default=5),
    "EMBEDDINGS": env.str("PEER_REVIEW_EMBEDDINGS", default=""),
    "LEXICON_DIR": env.str("PEER_REVIEW_LEXICON_DIR", default=""),
    "ALLOW_ESSAY_EXPORT": env.bool("PEER_REVIEW_ALLOW_ESSAY_EXPORT", default=False),
}

INSTALLED_APPS = [
    "peer_review.site",
    "peer_review",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "peer_review.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The institution's overrides: in the data folder, or beside manage.py in a checkout.
        "DIRS": [DATA_DIR / "templates", Path(__file__).parents[2] / "templates"],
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

DATABASES = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", default="")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "site.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A writer takes its lock at the start and queues for it. Upgrading a read lock would fail at once.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-65536",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "peer_review:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

MAIL_IS_SET_UP = bool(env.str("EMAIL_URL", default=""))
if MAIL_IS_SET_UP:
    vars().update(env.email_url("EMAIL_URL"))
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = env.str(
    "PEER_REVIEW_FROM_EMAIL", default=f"peer-review@{ALLOWED_HOSTS[-1] if SITE_URL else 'localhost'}"
)

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("pt", "Português")]
TIME_ZONE = "UTC"

STATIC_URL = "static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "uploads"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
