"""`consensus-grading fetch-model`."""

import shutil
from pathlib import Path

import click

from consensus_grading.cli.output import note


@click.command("fetch-model")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path | None) -> None:
    """Download the model that screens comments for abuse (24 MB).

    With FOLDER, also copy it there, for a machine without a network.
    """
    from consensus_grading.comments.encoder import FILES, model_files

    paths = model_files()
    if folder:
        for name, path in zip(FILES, paths, strict=True):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
    note(f"The model that screens comments is in {folder or paths[0].parent}.")
