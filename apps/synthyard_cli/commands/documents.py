"""`result`, `verify`, `trace` and `regenerate`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click
from synthyard_cli.terminal import json_option, pass_client, print_json, print_text

if TYPE_CHECKING:
    from synthyard import Client
    from synthyard.documents.model import Document, Format


def print_document(document: Document, format: Format = "md", as_json: bool = False) -> None:
    if as_json or format == "json":
        print_json(document.model_dump(mode="json"))
    elif format == "md":
        print_text(document.markdown.rstrip())
    else:
        click.echo(document.export(format), nl=False)


@click.command(epilog="Example: synthyard result JOB --format html > report.html")
@click.argument("job_id", metavar="JOB")
@click.option("--format", type=click.Choice(["md", "json", "html", "docx"]), default="md")
@json_option
@pass_client
def result(client: Client, job_id: str, format: Format, as_json: bool) -> None:
    """Print a job's document."""
    print_document(client.result(job_id), format, as_json)
