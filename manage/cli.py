"""`pin-profile`: the processes, the local stack and the operator's commands."""

import logging
from typing import Any

import click

from contracts.errors import Problem
from infra.keyring import KeyringError
from infra.ledger import LedgerBroken
from infra.logs import configure_logs
from manage.audit import audit
from manage.certificate import certificate
from manage.dlq import dlq
from manage.jobs import reencrypt, remind
from manage.keys import keys
from manage.ledger import ledger
from manage.local.commands import dev, token
from manage.outbox import outbox
from manage.processes import clock, identity, migrate, relay, web, worker
from manage.subject import erase, export_subject
from manage.topics import topics


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            raise click.ClickException(f"{problem.title.en} ({problem.code})") from None
        except LedgerBroken as broken:
            raise click.ClickException(f"The ledger is broken: {broken}.") from None
        except KeyringError as error:
            raise click.ClickException(str(error)) from None


PROCESSES = [migrate, web, worker, relay, identity, clock]
UPKEEP = [keys, reencrypt, remind, dlq, outbox, topics, ledger]
PRIVACY = [erase, export_subject, certificate, audit]


@click.group(cls=_Commands, commands=[dev, token, *PROCESSES, *UPKEEP, *PRIVACY])
def main() -> None:
    """Investors' persons, identity documents and KYC. Settings come from the environment."""
    configure_logs("cli", logging.WARNING)
