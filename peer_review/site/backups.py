"""One file that holds a whole embedded site: its database, key, uploads and templates."""

import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection
from django.utils import timezone

from peer_review.models import Rater
from peer_review.models.exports import FOLDER as EXPORTS

DATABASE = "site.sqlite3"
# The broker is left out: the jobs are in the database, and the scheduler sends them again.
BESIDE = ("secret_key", "uploads", "templates")


def _embedded_folder() -> Path:
    folder: Path = settings.DATA_DIR
    if connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]) != folder / DATABASE:
        raise CommandError("This site uses DATABASE_URL. Use that database's own tools, such as pg_dump.")
    return folder


def back_up(target: Path) -> None:
    """Safe while the site runs."""
    folder = _embedded_folder()
    if not (folder / DATABASE).exists():
        raise CommandError(f"There is no site in {folder}.")
    if target.exists():
        raise CommandError(f"{target} exists already. Choose another name.")
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        snapshot, draft = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        with closing(sqlite3.connect(folder / DATABASE)) as live, closing(sqlite3.connect(snapshot)) as copy:
            live.backup(copy)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.write(snapshot, DATABASE)
            for name in BESIDE:
                for path in filter(Path.is_file, [folder / name, *(folder / name).rglob("*")]):
                    if not path.is_relative_to(folder / "uploads" / EXPORTS):
                        archive.write(path, path.relative_to(folder))
        draft.chmod(0o600)
        draft.rename(target)


def restore(source: Path) -> Path | None:
    """Put the backup in place. A site that was there is moved into the folder that this returns."""
    folder = _embedded_folder()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        unpacked = Path(scratch)
        try:
            with zipfile.ZipFile(source) as archive:
                archive.getinfo(DATABASE)
                archive.extractall(unpacked)
            with closing(sqlite3.connect(unpacked / DATABASE)) as database:
                database.execute(f"SELECT count(*) FROM {Rater._meta.db_table}")
        except (zipfile.BadZipFile, KeyError, sqlite3.DatabaseError) as error:
            raise CommandError(f"{source} is not a whole backup of a site.") from error
        aside = _set_aside(folder) if (folder / DATABASE).exists() else None
        for name in (*BESIDE, DATABASE):
            if (unpacked / name).is_dir():
                shutil.copytree(unpacked / name, folder / name, dirs_exist_ok=True)
            elif (unpacked / name).exists():
                (unpacked / name).chmod(0o600)
                (unpacked / name).replace(folder / name)
    return aside


def _set_aside(folder: Path) -> Path:
    with closing(sqlite3.connect(folder / DATABASE, timeout=1)) as database:
        try:
            # Leaving WAL mode works only when no other process has the database open.
            database.execute("PRAGMA journal_mode=DELETE")
        except sqlite3.OperationalError as error:
            raise CommandError("The site is running. Stop it first.") from error
        except sqlite3.DatabaseError:
            # A damaged database is the usual reason to restore.
            pass
    aside = folder / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}"
    aside.mkdir()
    for path in [*folder.glob(f"{DATABASE}*"), *(folder / name for name in BESIDE)]:
        if path.exists():
            path.rename(aside / path.name)
    return aside
