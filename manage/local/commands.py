"""`pin-profile dev` and `pin-profile token`.

Every process loads this module, so the local stack is imported only when it is asked for.
"""

from pathlib import Path
from uuid import UUID

import click

from manage.settings import without_file_scheme

FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
ROLES = ("investor", "reviewer", "care", "crm", "ops")


@click.command()
@click.option("--dir", "folder", type=FOLDER, default=".dev", help="Data and logs. [default: .dev]")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8080,
    show_default=True,
    help="The HTTP port; 0 picks a free one.",
)
@click.option("--kafka", metavar="HOST:PORT", help="Use this broker instead of the embedded one.")
@click.option("--services-only", is_flag=True, help="Start and migrate the servers, nothing more.")
def dev(folder: Path, port: int, kafka: str | None, services_only: bool) -> None:
    """Run the whole service on this machine, with private servers and a demo investor."""
    from manage.local.dev import run

    run(folder, port, kafka, services_only=services_only)


@click.command()
@click.option("--role", type=click.Choice(ROLES), required=True)
@click.option("--user", type=click.UUID, help="The user's id. [default: the role's demo user]")
@click.option(
    "--dir",
    "folder",
    metavar="DIRECTORY",
    default=".dev",
    envvar="PIN_DEV_DIR",
    help="The folder of `pin-profile dev`. [default: $PIN_DEV_DIR, else .dev]",
)
def token(role: str, user: UUID | None, folder: str) -> None:
    """Print a token that `pin-profile dev` accepts."""
    from manage.local.identity import Identity

    click.echo(Identity(Path(without_file_scheme(folder)).resolve()).token(role, user))
