"""The `consensus-grading` command: files in, files out, no database."""

import os
from importlib import import_module
from typing import Any

import click

from consensus_grading.errors import GradingError

COMMANDS = ("grade", "gradebook", "raters", "evaluate", "models", "comments", "essays", "teams", "fetch-model")
AS_TYPED = "consensus_grading.arguments"  # In the context, for advice that repeats the whole command.


class Commands(click.Group):
    """Imports a command only when it runs, so that none pays for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[AS_TYPED] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GradingError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # Click ends quietly.
        except OSError as error:  # Such as a full disk.
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="consensus-grading")
def main() -> None:
    """Fair grades from peer ratings."""
    # A run is too short to earn back the cost of huge pages, which was a fifth of its time on a virtual machine.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
