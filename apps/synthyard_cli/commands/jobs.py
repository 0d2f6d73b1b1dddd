"""Looking at jobs and steering them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from textwrap import shorten
from typing import TYPE_CHECKING

import click

from synthyard_base.errors import ConflictError, NotFoundError
from synthyard_cli.options.selectors import selected_job_ids, selector_options
from synthyard_cli.terminal import (
    dollars,
    json_option,
    local_time,
    one_line,
    pass_client,
    print_json,
    print_table,
    print_text,
    say,
    warn,
)
from synthyard_cli.terminal.batch_progress import status_word

if TYPE_CHECKING:
    from synthyard import Client, JobSelector, JobStatus, WaitingFor, WebhookStatus

_ROWS_ON_A_TERMINAL = 50


@click.command(epilog="Example: synthyard jobs --batch may --status failed")
@click.option("--children", is_flag=True, help="List the children of super jobs too.")
@click.option("-n", "--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@json_option
@selector_options
@pass_client
def jobs(
    client: Client, selector: JobSelector | None, children: bool, limit: int | None, as_json: bool
) -> None:
    """List jobs, newest first."""
    from synthyard import JobSelector

    is_short = limit is None and not as_json and sys.stdout.isatty()
    selector = replace(selector or JobSelector(), include_children=children)
    found = client.jobs(selector, limit=_ROWS_ON_A_TERMINAL if is_short else limit)
    print_statuses(found, as_json)
    if not found:
        say("There are no such jobs.")
    elif is_short and len(found) == _ROWS_ON_A_TERMINAL:
        say(f"These are the newest {_ROWS_ON_A_TERMINAL}. --limit N shows more.")


def print_statuses(statuses: Sequence[JobStatus], as_json: bool) -> None:
    if as_json:
        for job in statuses:
            print_json(job)
    elif statuses:
        owned = any(job.owner for job in statuses)
        rows = [
            (
                job.job_id,
                status_word(job),
                local_time(job.created_at),
                cost_of(job),
                *[job.owner or "-"] * owned,
                _subject(job),
            )
            for job in statuses
        ]
        print_table(("JOB", "STATUS", "ENQUEUED", "COST", *["OWNER"] * owned, "QUESTION"), rows)


def _subject(job: JobStatus) -> str:
    return shorten(job.question or f"workflow {job.workflow}", 70, placeholder="…")


def cost_of(job: JobStatus) -> str:
    return "~" * (job.cost_is_estimate and job.cost_usd is not None) + dollars(job.cost_usd)


@click.command(epilog="Example: synthyard status 3f9c2a7be1d04c55")
@click.argument("job_id", metavar="JOB")
@json_option
@pass_client
def status(client: Client, job_id: str, as_json: bool) -> None:
    """Show a job: its state, cost and children, and why it isn't moving."""
    job = client.status(job_id)
    if as_json:
        print_json(job)
        return
    for name, value in _details(job).items():
        if value not in (None, ""):
            first, *rest = str(value).split("\n") if name == "error" else [str(value)]
            print_text(f"{name:<12} {one_line(first)}")
            for line in rest:
                print_text(f"{'':<12} {line}")
    for model, spend in job.spend_by_model.items():
        print_text(
            f"{'':<12} {one_line(model)}: {spend.calls} calls, {dollars(spend.cost_usd)}, "
            f"{spend.input_tokens:,} tokens in ({spend.cache_read_tokens:,} read from the cache, "
            f"{spend.cache_write_tokens:,} written to it), {spend.output_tokens:,} out"
        )
    for place, child in enumerate(job.children, 1):
        branch = "└─" if place == len(job.children) else "├─"
        summary = f"{child.job_id}  {status_word(child):<11} {cost_of(child)}"
        print_text(f"{branch} {summary}  {one_line(_subject(child))}")


def _details(job: JobStatus) -> dict[str, object]:
    asked = job.question_for_user
    return {
        "job": job.job_id,
        "question": job.question,
        "workflow": None if job.question else f"{job.workflow}, version {job.workflow_version}",
        "status": status_word(job),
        "waits for": "; ".join(_wait(each) for each in job.waiting_for if each.kind != "child"),
        "note": job.note,
        "asks": asked and asked.question,
        "options": asked and ", ".join(asked.options),
        "to answer": asked and f"synthyard answer {asked.job_id} TEXT",
        "error": job.error,
        "corpus": job.corpus,
        "changed": ", ".join(job.changed_sources),
        "provider": job.provider,
        "model": job.model,
        "base prompt": job.base_prompt_sha256,
        "owner": job.owner,
        "pool": job.pool,
        "batch": job.batch,
        "labels": ", ".join(f"{key}={value}" for key, value in job.labels.items()),
        "parent": job.parent_job_id,
        "supersedes": job.supersedes,
        "webhook": "; ".join(map(_delivery, job.webhooks)),
        "attempts": job.attempts,
        "cost": f"{cost_of(job)}, {job.tokens:,} tokens",
    }


def _wait(wait: WaitingFor) -> str:
    what = {"signal": f'the signal "{wait.name}"', "answer": "an answer"}.get(wait.kind, "a timer")
    return f"{what} until {local_time(wait.until)}" if wait.until else what


def _delivery(message: WebhookStatus) -> str:
    if message.delivered_at:
        return f"{message.type} reached {message.webhook} at {local_time(message.delivered_at)}"
    fate = f"is due at {local_time(message.next_at)}" if message.next_at else "was given up"
    cause = f" ({message.last_error})" if message.last_error else ""
    return f"{message.type} to {message.webhook} {fate}{cause}"


@click.command(epilog='Example: synthyard answer 3f9c2a7be1d04c55 "Only since 2020"')
@click.argument("job_id", metavar="JOB")
@click.argument("text")
@click.option("--question-id", metavar="ID", help="Which question, if the job has several.")
@json_option
@pass_client
def answer(client: Client, job_id: str, text: str, question_id: str | None, as_json: bool) -> None:
    """Answer the question that a job waits on."""
    question = client.answer(job_id, text, question_id=question_id)
    if as_json:
        print_json(question)
    if note := client.status(question.job_id).note:
        warn(note)


@click.command(epilog="Example: synthyard cancel --batch may")
@click.argument("job_ids", metavar="[JOB]…", nargs=-1)
@json_option
@selector_options
@pass_client
def cancel(
    client: Client, job_ids: tuple[str, ...], selector: JobSelector | None, as_json: bool
) -> None:
    """Stop jobs, with their children and the calls under way."""
    chosen = selected_job_ids(
        client, job_ids, selector, default_status=("queued", "running", "waiting"), to_change=True
    )
    _change(client, client.cancel_many, client.cancel if job_ids else None, chosen, as_json)


@click.command(epilog="Example: synthyard retry --batch may --status failed")
@click.argument("job_ids", metavar="[JOB]…", nargs=-1)
@json_option
@selector_options
@pass_client
def retry(
    client: Client, job_ids: tuple[str, ...], selector: JobSelector | None, as_json: bool
) -> None:
    """Go on with failed or cancelled jobs from their last checkpoint.

    Selectors pick the failed and the parked ones, unless --status says otherwise.
    """
    chosen = selected_job_ids(
        client, job_ids, selector, default_status=("failed", "waiting"), to_change=True
    )
    _change(client, client.retry_many, client.retry if job_ids else None, chosen, as_json)


def _change(
    client: Client,
    change_all: Callable[[Sequence[str]], list[str]],
    change_one: Callable[[str], JobStatus] | None,
    job_ids: Sequence[str],
    as_json: bool,
) -> None:
    """All in one commit. A named job that was passed over is tried alone, to learn the reason."""
    changed, refusals = set(change_all(job_ids)), []
    for job_id in job_ids:
        if change_one and job_id not in changed:
            try:
                changed.add(change_one(job_id).job_id)
            except (ConflictError, NotFoundError) as refusal:
                refusals.append(refusal)
    in_order = [job_id for job_id in job_ids if job_id in changed]
    shown = client.statuses(in_order if as_json else in_order[:_ROWS_ON_A_TERMINAL])
    print_statuses(shown, as_json)
    if len(shown) < len(changed):
        print_text(f"… and {len(changed) - len(shown):,} more.")
    for note in {job.note for job in shown if job.note}:
        warn(note)
    if not changed and not refusals:
        say("None of the selected jobs needed it.")
    for refused in refusals[:-1]:
        warn(refused.cause)
    if refusals:
        raise refusals[-1]
