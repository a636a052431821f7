import os
import time
from pathlib import Path

from django.core.files.storage import FileSystemStorage


class Freezing(FileSystemStorage):
    """Stores a file, and then never returns."""

    def _save(self, name, content):
        super()._save(name, content)
        Path(os.environ["FROZEN_MARK"]).touch()
        time.sleep(600)
