"""SQL that is built once. Peewee takes longer to build a small query than PostgreSQL to run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, NoReturn, ParamSpec, TypeVar

from peewee import Model, Value

from infra.database import db

if TYPE_CHECKING:
    from peewee import ModelSelect

P = ParamSpec("P")
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class _Argument:
    position: int


class _Placeholder(Value):
    def __bool__(self) -> NoReturn:
        raise TypeError("a compiled query is built once, so it cannot depend on an argument")


def compiled(build: "Callable[P, ModelSelect[M]]") -> Callable[P, list[M]]:
    """Turn a function that builds a query into one that runs it.

    `build` is called once, with placeholders, so it may use its arguments only as values.
    """
    declared = signature(build)
    count = len(declared.parameters)

    @cache
    def prepared() -> tuple[str, list[object], Callable[[Sequence[object]], M]]:
        slots: Any = [_Placeholder(_Argument(at), converter=False) for at in range(count)]
        query = build(*slots)  # type: ignore[call-arg]
        return *query.sql(), _loader(query.model, query.selected_columns)

    @wraps(build)
    def run(*given: P.args, **named: P.kwargs) -> list[M]:
        arguments: Sequence[object] = given
        if named or len(given) != count:
            bound = declared.bind(*given, **named)
            bound.apply_defaults()
            arguments = bound.args
        if None in arguments:
            raise TypeError("None would be sent as `= NULL`, which matches no row")
        sql, constants, load = prepared()
        values = [arguments[x.position] if isinstance(x, _Argument) else x for x in constants]
        return [load(row) for row in db.execute_sql(sql, values).fetchall()]

    return run


def rows_with(table: type[M], column: str, value: object) -> list[M]:
    return _by_column(table, column)(value)


@cache
def _by_column(table: type[M], column: str) -> Callable[[object], list[M]]:
    return compiled(lambda value: table.select().where(getattr(table, column) == value))


@cache
def insertion(table: type[Model], names: tuple[str, ...]) -> str:
    columns = ", ".join(f'"{_column(table, name)}"' for name in names)
    values = ", ".join(["%s"] * len(names))
    return f'INSERT INTO "{table._meta.table_name}" ({columns}) VALUES ({values})'  # noqa: S608


@cache
def updating(table: type[Model], names: tuple[str, ...]) -> str:
    assignments = ", ".join(f'"{_column(table, name)}" = %s' for name in names)
    name = table._meta.table_name
    update = f'UPDATE "{name}" SET {assignments} WHERE id = %s RETURNING 1'  # noqa: S608
    # Nobody reads a deferred statement's count of rows, so the database must.
    return f"WITH changed AS ({update}) SELECT require_row('{name}', count(*)) FROM changed"  # noqa: S608


def _column(table: type[Model], name: str) -> str:
    return str(table._meta.fields[name].column_name)


def _loader(table: type[M], columns: Sequence[Any]) -> Callable[[Sequence[object]], M]:
    readers = [(column.name, column.python_value) for column in columns]

    def load(values: Sequence[object]) -> M:
        row = table(__no_default__=True)
        row.__data__ = {name: read(x) for (name, read), x in zip(readers, values, strict=True)}
        return row

    return load
