import click

from actors.ledger.verify import Tampered, Verifier
from manage.opening import open_ready_services


@click.group()
def audit() -> None:
    """The audit trail."""


@audit.command()
def verify() -> None:
    """Compare it with the ledger. Exits with 1 at the first record that was tampered with."""
    with open_ready_services() as services, click.progressbar(length=100, label="audit") as bar:
        verifier = Verifier(services.ledger)
        try:
            for done, total in verifier.steps():
                bar.update(100 * done // max(total, 1) - bar.pos)
        except Tampered as fault:
            raise click.ClickException(str(fault)) from None
        bar.update(100 - bar.pos)
    click.echo(f"Records that match the ledger: {verifier.sealed}")
    click.echo(f"Newer ones, checked by their signatures: {verifier.recent}")
    if verifier.keyless:
        click.echo(f"Of all these, unsigned as they were written without keys: {verifier.keyless}")
