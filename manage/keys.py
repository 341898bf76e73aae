import click

from infra.keyring import Keyring
from manage.settings import read_key_source


@click.group()
def keys() -> None:
    """Manage the master keys at PIN_KEYS."""


@keys.command()
def init() -> None:
    """Create a keyring with key version 1."""
    read_key_source().create(Keyring.generate())
    click.echo("Created key version 1. Back the keyring up: without it the data is lost.")
