import pkgutil
from functools import partial

import peewee
import pytest

from contracts.access import Author, Role
from contracts.kit.discovery import import_whole
from contracts.kit.trace import continue_trace
from infra.database import db
from models import migrations
from models.orm.base import Row
from models.orm.schema import is_migrated
from models.orm.sealed import SealedColumn
from models.privacy.audit import Audit
from tests.support.commands import at_once
from tests.support.inprocess import opened

COLUMNS = """
    SELECT table_name, column_name, is_nullable = 'YES', udt_name
    FROM information_schema.columns WHERE table_schema = 'profile'
"""
TYPES = {
    peewee.UUIDField: "uuid",
    peewee.TextField: "text",
    peewee.BooleanField: "bool",
    peewee.IntegerField: "int4",
    peewee.BigIntegerField: "int8",
    peewee.BigAutoField: "int8",
    SealedColumn: "bytea",
}


@pytest.fixture
def database(database_url):
    with opened(database_url):
        yield


def leaves(model):
    """The models that are tables. The others only lend them columns."""
    heirs = [each for each in model.__subclasses__() if each.__module__.startswith("models.")]
    return {leaf for heir in heirs for leaf in leaves(heir)} if heirs else {model}


@pytest.mark.live
def test_migrations_run_at_once_apply_each_step_once_and_only_in_our_schema(new_stack):
    stack = new_stack(started=False, migrated=False)
    with opened(stack.env["DATABASE_URL"]):
        assert not is_migrated()

        results = at_once([partial(stack.spawn, "migrate")] * 3)

        assert is_migrated()
    told = "".join(result.stdout for result in results)
    steps = [step.name for step in pkgutil.iter_modules(migrations.__path__)]
    assert {told.count(step) for step in steps} == {1}
    assert not stack.sql("SELECT 1 FROM pg_class WHERE relnamespace = 'public'::regnamespace")


def test_the_models_match_the_migrated_schema(database):
    import_whole("models")
    fields = {
        (model._meta.table_name, field.column_name): field
        for model in leaves(Row)
        for field in model._meta.sorted_fields
    }
    rows = db.execute_sql(COLUMNS).fetchall()
    columns = {(table, name): rest for table, name, *rest in rows if "migration" not in table}

    assert fields.keys() == columns.keys()
    for place, (nullable, kind) in columns.items():
        assert fields[place].null or not nullable, place
        assert TYPES.get(type(fields[place]), kind) == kind, place
        assert kind != "timestamp", place


@pytest.mark.parametrize("role", ["origin", "replica"])
@pytest.mark.parametrize(
    "change", ["UPDATE audit SET action = 'other'", "DELETE FROM audit", "TRUNCATE audit"]
)
def test_the_audit_trail_refuses_every_change(database, change, role):
    Audit.add("specimen", Author("operator", Role.OPERATOR, continue_trace()), None)
    db.execute_sql(f"SET session_replication_role = {role}")  # a replica skips ordinary triggers

    with pytest.raises(peewee.InternalError, match="append-only"):
        db.execute_sql(change)

    assert [row.action for row in Audit.select()] == ["specimen"]
