"""The stand-alone site's settings on a scratch folder. DATABASE_URL and CELERY_BROKER_URL select real servers."""

import atexit
import os
import shutil
import tempfile

os.environ["PEER_REVIEW_DATA_DIR"] = tempfile.mkdtemp(prefix="peer-review-tests-")
atexit.register(shutil.rmtree, os.environ["PEER_REVIEW_DATA_DIR"], ignore_errors=True)
# Playwright runs an event loop in the thread that the tests query from.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from peer_review.site.settings import *  # noqa: F403
from peer_review.site.settings import DATA_DIR, DATABASES
from tests.support import ROOT

DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that a real worker can open it too.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "tests.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
# Where `make messages` puts the library's messages too.
LOCALE_PATHS = [ROOT / "peer_review" / "locale"]
