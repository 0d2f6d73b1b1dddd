"""A real Postgres of the tests' own, on loopback."""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg


def find_postgres():
    """The folder with Postgres's server programs, or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = debian[0] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A cluster in a temporary folder. `durable=False` trades fsync for speed."""

    def __init__(self, *, durable=False):
        self.port = free_port()
        self._programs = find_postgres()
        self._folder = Path(tempfile.mkdtemp(prefix="synthyard-postgres-"))
        self._durable = durable
        self._numbers = itertools.count()
        self._user = None
        if os.geteuid() == 0:
            # Postgres refuses to run as root.
            self._user = pwd.getpwnam("nobody").pw_uid
            os.chown(self._folder, self._user, -1)

    def __enter__(self):
        self._run("initdb", "-A", "trust", "-U", "synthyard", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self):
        options = (
            f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' "
            f"-c timezone=UTC -c max_connections=300 -c fsync={'on' if self._durable else 'off'}"
        )
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def url(self, database):
        return f"postgresql://synthyard@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"yard{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, capture_output=True, user=self._user, cwd=self._folder)
