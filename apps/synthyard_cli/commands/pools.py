"""Running and sizing pools."""

from __future__ import annotations

import signal
from typing import TYPE_CHECKING

import click

from synthyard_cli.terminal import pass_client

if TYPE_CHECKING:
    from synthyard import Client


@click.command(epilog="Example: synthyard worker --slots 32")
@click.option("--pool", default="default", metavar="NAME", help="The pool to serve.")
@click.option("--slots", type=click.IntRange(1), metavar="N", help="Jobs at once in a process.")
@pass_client
def worker(client: Client, pool: str, slots: int | None) -> None:
    """Serve a pool until stopped."""
    from synthyard_workers.process import Orders, start_worker_process

    client._engine.check()
    settings = client.settings
    process = start_worker_process(
        Orders(settings=settings, pool=pool, slots=slots or settings.slots)
    )
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: process.terminate())
    raise SystemExit(process.wait())
