"""Opening what a process or an operator's command works with."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import click

from actors.ledger.standing import look
from contracts.access import Author, Role
from contracts.kit.trace import continue_trace
from infra.database import db
from infra.gate import Gate
from infra.keys import Keys, binding
from infra.services import Services
from manage.settings import read_settings
from models.keys.key_version import verify_keyring
from models.orm.schema import open_database


@contextmanager
def open_services() -> Iterator[Services]:
    """For a process, which waits out a missing database or keyring."""
    settings = read_settings()
    open_database(settings.database_url)
    keys = Keys(settings.key_source, verify_keyring, settings.key_cache_seconds)
    with keys, binding(keys):
        services = Services(settings, keys)
        db.gate = Gate(settings.deployment, partial(look, services))
        try:
            yield services
        finally:
            services.drawing.close()
            db.gate = None


@contextmanager
def open_ready_services() -> Iterator[Services]:
    """For a command, which stops and says what is missing."""
    with open_services() as services:
        if not services.keys.ready:
            raise click.ClickException(f"The keys are not usable: {services.keys.failure}")
        yield services


def operator() -> Author:
    """Who runs this command, for the audit trail."""
    name = os.environ.get("PIN_OPERATOR") or os.environ.get("SUDO_USER")
    try:
        name = name or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = f"uid {os.getuid()}"
    return Author(name, Role.OPERATOR, continue_trace())
