"""PostgreSQL and Redis servers of our own on loopback, for tests and benchmarks that start and stop them.

`python -m tests.servers COMMAND...` runs a command with DATABASE_URL set to such a PostgreSQL.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tests.support import require


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self):
        self.port = free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()


class Redis(Server):
    """Keeps nothing, so a restart also flushes it."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        require(shutil.which("redis-server"), "redis-server is absent")
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        raise RuntimeError("redis-server did not start")

    def stop(self):
        self.process.kill()
        self.process.wait()


class PostgreSQL(Server):
    def __init__(self, *settings):
        super().__init__()
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = debian[-1] if debian else shutil.which("initdb")
        require(initdb, "PostgreSQL's server is absent")
        self.programs, self.folder = Path(initdb).resolve().parent, Path(tempfile.mkdtemp(prefix="postgres-"))
        self.settings = ("listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", *settings)
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync")

    @property
    def url(self):
        return f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def _run(self, program, *arguments):
        command = [self.programs / program, "--pgdata", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)

    def start(self):
        options = " ".join(f"-c {setting}" for setting in self.settings)
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self):
        """As abruptly as a power cut."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def __exit__(self, *error):
        super().__exit__(*error)
        shutil.rmtree(self.folder)


if __name__ == "__main__":
    with PostgreSQL("fsync=off") as database:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | {"DATABASE_URL": database.url}).returncode)
