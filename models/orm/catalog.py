"""Every sealed table, and an account's rows in them."""

from collections.abc import Iterable
from typing import TypeVar, cast
from uuid import UUID

from contracts.kit.discovery import import_whole
from models.orm.sealed import HolderSealed, KeyHolder, Sealed
from models.orm.statements import rows_with

S = TypeVar("S", bound=Sealed)


class Rows(dict[type[Sealed], list[Sealed]]):
    """Rows by table, oldest first."""

    def of(self, table: type[S]) -> list[S]:
        return cast(list[S], self[table])

    def of_kind(self, kind: type[S]) -> list[S]:
        return [row for rows in self.values() for row in rows if isinstance(row, kind)]


def sealed_tables(kind: type[S]) -> list[type[S]]:
    """The declared tables of this kind, by name. `Sealed` gives them all."""
    import_whole("models")
    tables = (table for table in Sealed.tables if issubclass(table, kind))
    return sorted(tables, key=lambda table: str(table._meta.table_name))


def load_account(account_id: UUID, tables: Iterable[type[Sealed]]) -> Rows:
    """Nothing is decrypted. A row whose holder is not in this account gets none."""
    rows = Rows()
    for table in tables:
        found = rows_with(table, table.owner_field, account_id)
        rows[table] = sorted(found, key=lambda row: row.created_at)
    holders = {(row._meta.table_name, row.id): row for row in rows.of_kind(KeyHolder)}
    for row in rows.of_kind(HolderSealed):
        row.holder = holders.get(row.holder_place)
    return rows
