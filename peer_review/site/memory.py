"""Giving memory back once the site falls quiet."""

import ctypes
import os
import platform
import threading
import time
from typing import Any

from celery.signals import task_postrun, task_prerun

QUIET_SECONDS = 30.0
TRIM_SECONDS = 10


def end_worker_after_use() -> None:
    """Only ending gives back the models and libraries that its jobs loaded. `serve` keeps a fresh one waiting."""
    working = threading.Lock()
    countdown: threading.Timer | None = None

    def end() -> None:
        if working.acquire(blocking=False):
            # A message that it had just taken is sent again by the next sweep.
            os._exit(0)

    def begin(**_: Any) -> None:
        working.acquire()
        if countdown:
            countdown.cancel()

    def finish(**_: Any) -> None:
        nonlocal countdown
        working.release()
        countdown = threading.Timer(QUIET_SECONDS, end)
        countdown.daemon = True
        countdown.start()

    task_prerun.connect(begin, weak=False)
    task_postrun.connect(finish, weak=False)


def keep_trimming() -> None:
    """The GNU C library keeps what each thread has freed, until it is asked to hand it back."""
    if platform.libc_ver()[0] != "glibc":
        return
    library = ctypes.CDLL(None)

    def trim() -> None:
        while True:
            time.sleep(TRIM_SECONDS)
            library.malloc_trim(0)

    threading.Thread(target=trim, daemon=True).start()
