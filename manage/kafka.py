"""Kafka upkeep: our topics, the outbox, and identity's dead letters."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import UUID

import click
from confluent_kafka import KafkaException

from infra.database import lift_time_limits, open_database, transaction
from infra.kafka import create_topics
from infra.services import Services
from manage.opening import open_ready_services, operator
from manage.settings import read_database_url, read_kafka_options
from models.dead_letter import DeadLetter
from models.outbox import Outbox

HELD_SHOWN = 50


@click.group()
def topics() -> None:
    """Manage the topics that we publish."""


@topics.command()
@click.option("--replicas", type=click.IntRange(1), help="By default, the cluster's own number.")
def create(replicas: int | None) -> None:
    """Create those that are missing, with 3 partitions."""
    try:
        created = create_topics(read_kafka_options(), replicas or -1)
    except KafkaException as error:
        raise click.ClickException(f"Kafka: {error.args[0].str()}") from None
    for name, is_new in created.items():
        click.echo(f"{name}: {'created' if is_new else 'exists'}")


@click.group()
def dlq() -> None:
    """Identity events that could not be applied."""


@dlq.command("list")
def list_letters() -> None:
    """Show each letter's place and reason, but never its content."""
    open_database(read_database_url())
    with transaction(read_only=True):
        letters = DeadLetter.listed()
    if not letters:
        click.echo("No dead letters.")
        return
    _table(
        ("ID", "KEPT AT", "PARTITION", "OFFSET", "USER", "REASON"),
        [
            (each.id, each.created_at, each.partition, each.offset, each.owner_id, each.reason)
            for each in letters
        ],
    )


@dlq.command("replay")
@click.argument("ids", metavar="[ID]...", type=click.UUID, nargs=-1)
def replay_letters(ids: tuple[UUID, ...]) -> None:
    """Apply the named letters, or all, now. Exits with 1 if any still cannot be applied."""
    with open_ready_services() as services:
        with transaction():
            asked = DeadLetter.ask_replay(operator(), ids or None)
        applied = sum(_replay(services, letter_id) for letter_id in asked)
    click.echo(f"Applied {applied} of {len(asked)}.")
    if applied < len(asked):
        raise click.ClickException("The others are kept: `pin-profile dlq list` says why.")


@dlq.command("drop")
@click.argument("ids", metavar="ID...", type=click.UUID, nargs=-1, required=True)
def drop_letters(ids: tuple[UUID, ...]) -> None:
    """Delete letters that can never be applied."""
    open_database(read_database_url())
    with transaction():
        DeadLetter.discard(operator(), ids)
    click.echo(f"Dropped {len(set(ids))}.")


def _replay(services: Services, letter_id: UUID) -> bool:
    from actors.identity import replay_letter  # here, or every process would load the actor

    with transaction(read_only=True):
        letter = DeadLetter.get_or_none(DeadLetter.id == letter_id)
    # An identity process may have been quicker.
    return letter is None or replay_letter(services, letter)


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
    oldest = f", the oldest since {_cell(counts.oldest_waiting_at)}" if counts.waiting else ""
    click.echo(f"Waiting: {counts.waiting}{oldest}")
    click.echo(f"Held after a refusal: {counts.held}")
    click.echo(f"Published and kept: {counts.kept}")
    if held:
        click.echo()
        _table(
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


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return "-" if value is None else str(value)
