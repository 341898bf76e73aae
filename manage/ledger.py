import click

from actors.ledger.standing import rename
from infra.database import Standing, transaction
from manage.opening import open_ready_services
from models.ledger.position import Position


@click.group()
def ledger() -> None:
    """The copy in storage of erasures and of the audit trail."""


@ledger.command()
@click.option("--yes", is_flag=True, help="Do not ask.")
def adopt(yes: bool) -> None:
    """Move the database from another deployment's ledger to that of PIN_DEPLOYMENT."""
    with open_ready_services() as services:
        with transaction(read_only=True, needs=Standing.UNKNOWN):
            old, new = Position.read().deployment, services.settings.deployment
        if old in (None, new):
            raise click.ClickException(f"The database belongs to no other deployment than `{new}`.")
        click.echo(f"The database belongs to `{old}`, whose processes will no longer work on it.")
        if services.ledger.exists():
            click.echo(
                f"`{new}` has a ledger. Whoever `{old}` has erased is erased in it for good."
            )
        if not yes:
            click.confirm(f"Give it to `{new}`?", abort=True)
        rename(services)
    click.echo("Done. Start the processes, and they catch up.")
