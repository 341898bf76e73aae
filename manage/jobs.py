"""Running a job now, in this process. Jobs are safe beside a scheduled run of their own."""

import click

from actors.kit.declare import Job, Progress
from actors.registry import JOBS
from contracts.kit.clock import now
from infra.database import transaction
from manage.opening import open_ready_services, operator
from models.ops.job import JobRow
from models.ops.job_run import JobRun
from models.privacy.audit import Audit


@click.command()
def remind() -> None:
    """Publish the expiry reminders that are due."""
    run_now(
        JOBS["document-expiry-reminder"], "Went through {done} persons. Reminders sent: {made}."
    )


@click.command()
def reencrypt() -> None:
    """Move everything to the active master key, and wait until that is done."""
    run_now(JOBS["re-encrypt"], "Went through {done} records.")


def run_now(job: Job, summary: str) -> None:
    began, progress, author = now(), Progress(0, 0), operator()
    with open_ready_services() as services, click.progressbar(length=100, label=job.name) as bar:
        with transaction():
            Audit.add("runJob", author, None, fields=[job.name])
        for progress in job.run(services):
            bar.update(100 * progress.done // max(progress.total, 1) - bar.pos)
        bar.update(100 - bar.pos)
        with transaction():
            JobRun.add(job.name, progress.ended(began, None, author.id))
            if not progress.failed:
                JobRow.note_success(job.name)
    click.echo(summary.format_map(vars(progress)))
    if progress.failed:
        raise click.ClickException(f"{progress.failed} failed; the lines above say which.")
