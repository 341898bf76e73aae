from datetime import UTC, datetime

import click

from infra.database import lift_time_limits, transaction
from manage.opening import operator
from manage.settings import read_database_url
from manage.table import cell, echo_table
from models.messaging.outbox import Outbox
from models.orm.schema import open_database

HELD_SHOWN = 50


@click.group()
def outbox() -> None:
    """Events on their way to Kafka."""


@outbox.command()
def status() -> None:
    """Count the waiting and the kept events, and show those that the broker refuses."""
    open_database(read_database_url())
    with transaction(read_only=True):
        lift_time_limits()
        counts, held = Outbox.status(), Outbox.held(HELD_SHOWN)
    oldest = f", the oldest since {cell(counts.oldest_waiting_at)}" if counts.waiting else ""
    click.echo(f"Waiting: {counts.waiting}{oldest}")
    click.echo(f"Held after a refusal: {counts.held}")
    click.echo(f"Published and kept: {counts.kept}")
    if held:
        click.echo()
        echo_table(
            ("ID", "CREATED AT", "TOPIC", "KEY", "ERROR"),
            [(each.id, each.created_at, each.topic, each.key, each.error) for each in held],
        )


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise ValueError("use a date or a time such as 2026-12-31T10:00:00Z.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@outbox.command("replay")
@click.option(
    "--since",
    type=_moment,
    metavar="TIME",
    help="Repeat only those published from this ISO date or time on. UTC by default.",
)
@click.option("--held", "only_held", is_flag=True, help="Repeat none; only retry the held ones.")
def replay_events(since: datetime | None, only_held: bool) -> None:
    """Have the relay repeat the kept events, with their MessageIds, and retry the held ones."""
    open_database(read_database_url())
    author = operator()
    with transaction():
        lift_time_limits()
        first = since or datetime.fromtimestamp(0, UTC)
        repeated = 0 if only_held else Outbox.publish_again(author, first)
        retried = Outbox.retry_held(author)
    click.echo(f"Queued for the relay: {retried} held, {repeated} published before.")
