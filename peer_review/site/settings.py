"""The stand-alone site's settings, read from the environment. docs/operators.md lists the variables."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF

from peer_review.site.storage import data_dir, kept_secret

env = environ.Env()
DATA_DIR = data_dir()

DEBUG = env.bool("PEER_REVIEW_DEBUG", default=False)
SECRET_KEY = env.str("PEER_REVIEW_SECRET_KEY", default="") or kept_secret(DATA_DIR / "secret_key")
SECRET_KEY_FALLBACKS = env.list("PEER_REVIEW_OLD_SECRET_KEYS", default=[])

SITE_URL = env.str("PEER_REVIEW_URL", default="").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]

# An https address means that a proxy in front ends TLS, and sets X-Forwarded-Proto and X-Forwarded-For.
BEHIND_PROXY = SITE_URL.startswith("https://")
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    CSRF_TRUSTED_ORIGINS = [SITE_URL]

PEER_REVIEW = {
    "SITE_URL": SITE_URL,
    "MAX_UPLOAD_BYTES": env.int("PEER_REVIEW_MAX_UPLOAD_MB", default=50) * 1024 * 1024,
    "API_RATE": env.str("PEER_REVIEW_API_RATE", default="3000/minute"),
    "ALLOWED_PRIVATE_HOSTS": env.list("PEER_REVIEW_ALLOWED_PRIVATE_HOSTS", default=[]),
    "JOB_LEASE_SECONDS": env.float("PEER_REVIEW_JOB_LEASE_SECONDS", default=40),
    "SWEEP_SECONDS": env.float("PEER_REVIEW_SWEEP_SECONDS", default=5),
    "EMBEDDINGS": env.str("PEER_REVIEW_EMBEDDINGS", default=""),
    "ABUSE_MODEL": env.str("PEER_REVIEW_ABUSE_MODEL", default=""),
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
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "peer_review.lti.middleware.FramingMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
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
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-65536; PRAGMA secure_delete=ON",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "peer_review:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By name and address together, so that nobody can lock out a classmate, or a whole campus behind one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "peer_review.site.throttling.attempted_name"
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "429.html"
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
# As "pt", the words that Django supplies would be those of Portugal. Any Portuguese browser gets this one.
LANGUAGES = [("en", "English"), ("pt-br", "Português")]
TIME_ZONE = "UTC"

STATIC_URL = "static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "uploads"
STORAGES = {
    "default": env.json("PEER_REVIEW_STORAGE", default={"BACKEND": "django.core.files.storage.FileSystemStorage"}),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {
            "class": "logging.Formatter" if DEBUG else "peer_review.site.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Their warnings name accounts, addresses and links.
    "loggers": {name: {"handlers": [], "level": "ERROR"} for name in ("django", "axes", "waitress", "urllib3")},
}
