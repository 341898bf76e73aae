"""Master keys: add, activate, re-encrypt, retire."""

import sys
import time

import click

from infra.database import lift_time_limits, transaction
from infra.keyring import Keyring, KeyringError, KeySource
from infra.keys import REFRESH_SECONDS
from manage.opening import operator
from manage.settings import read_database_url, read_key_source
from models.keys.key_version import RetiredKey, matching_versions, refuse_retired_active
from models.keys.reencryption import key_usage
from models.keys.rotation import activate_key, add_key, remove_key, retire_key
from models.orm.schema import is_migrated, open_database

FOLLOW_SECONDS = REFRESH_SECONDS + 0.2  # until running processes have the new keyring

version_argument = click.argument("version", type=click.IntRange(1, 2**31 - 1))


@click.group()
def keys() -> None:
    """Manage the master keys at PIN_KEYS."""


@keys.command()
def init() -> None:
    """Create a keyring with key version 1."""
    read_key_source().create(Keyring.generate())
    click.echo("Created key version 1. Back the keyring up: without it the data is lost.")


@keys.command()
def add() -> None:
    """Add a key and print its version. Nothing uses it until it is activated."""
    click.echo(add_key(_open(), operator()))


@keys.command()
@version_argument
def activate(version: int) -> None:
    """Write under VERSION from now on. Back the keyring up first."""
    activate_key(_open(), version, operator())
    time.sleep(FOLLOW_SECONDS)
    click.echo(f"Key version {version} is active. The clock now starts re-encryption.")


@keys.command()
@version_argument
@click.option("--yes", is_flag=True, help="Do not ask, even at a terminal.")
@click.option("--never-used", is_flag=True, help="VERSION is older than the database, and unused.")
def retire(version: int, yes: bool, never_used: bool) -> None:
    """Remove VERSION from the keyring. It refuses while anything needs that key."""
    source = _open()
    if sys.stdin.isatty() and not yes:
        click.confirm("Older backups need this key. Do you have a copy of the keyring?", abort=True)
    retire_key(source, version, operator(), never_used=never_used)
    try:
        remove_key(source, version)
    except KeyringError as error:
        raise click.ClickException(
            f"Key version {version} is retired, but is still in the keyring: {error}"
        ) from None
    click.echo(f"Key version {version} is retired and removed from the keyring.")


@keys.command()
def status() -> None:
    """List the versions and what is under each. Fails if the keyring does not fit the data."""
    ring = _open().read()
    with transaction(read_only=True):
        lift_time_limits()  # this counts every row
        usage = key_usage()
        retired = {row.version for row in RetiredKey.select()}
        for version in sorted({*ring.keys, *usage, *retired}):
            state = _state(version, ring, retired)
            needs = ", ".join(f"{table} {count}" for table, count in usage.get(version, {}).items())
            if version in retired and version in ring.keys:
                needs = "still in the keyring"
            click.echo(f"{version:>4}  {state:<8}  {needs or 'nothing is under it'}")
        matching_versions(ring)
        refuse_retired_active(ring)


def _state(version: int, ring: Keyring, retired: set[int]) -> str:
    if version in retired:
        return "retired"
    if version not in ring.keys:
        return "MISSING"
    return "active" if version == ring.active else "inactive"


def _open() -> KeySource:
    open_database(read_database_url())
    source = read_key_source()
    if not is_migrated():
        raise click.ClickException("The database is not migrated; run `pin-profile migrate`.")
    return source
