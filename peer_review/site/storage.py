"""The folder that holds a site's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def data_dir() -> Path:
    folder = Path(os.environ.get("PEER_REVIEW_DATA_DIR") or user_data_path("consensus-grading")).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def kept_secret(path: Path, length: int = 64) -> str:
    """What the file holds. If it is absent, it is made of `length` random bytes."""
    if not path.exists():
        # Linking is atomic, so processes that start together all read one whole key, which only its owner can read.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(length))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
