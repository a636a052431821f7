"""Runs a script that parses an untrusted file, in a process of its own with capped memory and time.

This file is also that process's first step. It imports nothing of this package, so it starts at once.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path


def run_limited(script: Path, data: bytes, *arguments: object, memory: int, seconds: float) -> bytes | None:
    """What the script wrote to standard output, given `data` on standard input. None if it failed in any way."""
    command = [sys.executable, "-P", __file__, str(memory), str(script), *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=seconds, env=environment, check=False)
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else done.stdout


def _limit(memory: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        resource.setrlimit(resource.RLIMIT_AS, (min(memory, inherited) if inherited > 0 else memory,) * 2)


if __name__ == "__main__":
    _limit(int(sys.argv[1]))
    del sys.argv[:2]
    runpy.run_path(sys.argv[0], run_name="__main__")
