"""The site's settings, for a worker that freezes inside the transaction of the signal named in FREEZE_AT."""

import os
import time
from pathlib import Path

from peer_review import signals
from peer_review.site.settings import *  # noqa: F403


def freeze(**kwargs):
    Path(os.environ["FROZEN_MARK"]).touch()
    time.sleep(600)


getattr(signals, os.environ["FREEZE_AT"]).connect(freeze)
