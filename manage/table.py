"""Rows for a terminal."""

from collections.abc import Sequence
from datetime import UTC, datetime

import click


def echo_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [[cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return "-" if value is None else str(value)
