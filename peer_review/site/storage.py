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


def kept_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        # Linking is atomic, so processes that start together all read one whole key, which only its owner can read.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(64))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
