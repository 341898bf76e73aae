from uuid import UUID

import click

from contracts.ops import LetterView
from infra.database import transaction
from infra.services import Services
from manage.opening import open_ready_services, operator
from manage.settings import read_database_url
from manage.table import echo_table
from models.messaging.dead_letter import DeadLetter
from models.orm.schema import open_database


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
    echo_table(
        ("ID", "KEPT AT", "PARTITION", "OFFSET", "USER", "REASON"),
        [
            (each.id, each.created_at, each.partition, each.offset, each.owner_id, _why(each))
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


def _why(letter: LetterView) -> str:
    return f"{letter.reason} ({letter.field})" if letter.field else letter.reason


def _replay(services: Services, letter_id: UUID) -> bool:
    from actors.processes.identity import (
        replay_letter,  # here, or every process would load the actor
    )

    with transaction(read_only=True):
        letter = DeadLetter.get_or_none(DeadLetter.id == letter_id)
    # An identity process may have been quicker.
    return letter is None or replay_letter(services, letter)
