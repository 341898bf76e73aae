"""A sealed table is declared once, and rotation, erasure and export follow."""

from uuid import UUID

import pytest
from peewee import UUIDField

from contracts.access import Guard, Role
from contracts.kit.discovery import import_whole
from infra.database import transaction
from models.account import Account
from models.orm.base import Record
from models.orm.catalog import sealed_tables
from models.orm.declaration import About, Declaration
from models.orm.sealed import HolderSealed, KeyHolder, MasterSealed, Sealed, SealedColumn
from tests.support.direct import author
from tests.support.full_account import new_mark
from tests.support.rotation import activate_new_key, reencrypt_now, retire
from tests.support.subjects import erase, export, planned, recoverable

TABLE = """
    CREATE TABLE note (
        id uuid PRIMARY KEY, created_at timestamptz, owner_id uuid, person_id uuid,
        key_version integer REFERENCES key_version, wrapped_key bytea, text bytea
    )
"""
KEYS = {
    "the person's key": (HolderSealed, "person"),
    "the account's key": (HolderSealed, "profile"),
    "a key of its own": (KeyHolder, None),
    "the master key": (MasterSealed, None),
}


@pytest.fixture(autouse=True)
def forgotten_afterwards(monkeypatch):
    monkeypatch.setattr(Sealed, "tables", sealed_tables(Sealed))


def declare(base, declared=None, without=(), **more):
    members = {"owner_id": UUIDField(), "person_id": UUIDField(), "text": SealedColumn(str)}
    members |= more | ({"declared": declared} if declared else {})
    kept = {name: member for name, member in members.items() if name not in without}
    return type("Note", (base,), kept | {"__module__": __name__})


def writing(stack, user):
    return Account.for_writing(
        stack.services.settings, UUID(user.id), author(Role.SYSTEM), Guard.EXISTS
    )


def add_note(stack, table, user, person_id):
    """Returns its text."""
    with transaction():
        account, text = writing(stack, user), new_mark()
        note = table(owner_id=account.id, person_id=UUID(person_id))
        if issubclass(table, KeyHolder):
            note.take_new_key()
        holders = {"profile": account.profile, "person": account.persons.get(note.person_id)}
        note.holder = holders.get(table.declared.key_of)
        note.write(table.text, text)
        note.insert_later()
    return text


@pytest.mark.parametrize(("base", "key_of"), KEYS.values(), ids=KEYS)
def test_a_new_table_is_rotated_exported_and_erased_with_no_other_line(new_stack, base, key_of):
    stack, table = new_stack(), declare(base, Declaration("notes", About.PERSON, key_of))
    stack.sql(TABLE)
    user, neighbour = stack.new_investor(), stack.new_investor()
    spouse_id = user.add_person()["id"]
    notes = his, hers, theirs = [
        add_note(stack, table, *whose)
        for whose in ((user, user.self_id), (user, spouse_id), (neighbour, neighbour.self_id))
    ]

    activate_new_key(stack)
    assert not reencrypt_now(stack).failed
    retire(stack, 1)

    exported = export(stack, user.id).data["otherRecords"]["notes"]
    assert [each["values"] for each in exported] == [{"text": his}, {"text": hers}]
    assert export(stack, user.id, "--person", spouse_id).holds(notes) == {hers}

    assert planned(erase(stack, user.id, "--person", spouse_id).stdout)["notes"] == 1
    assert recoverable(stack, notes) == {his, theirs}
    erase(stack, user.id)
    assert recoverable(stack, notes) == {theirs}
    assert stack.sql("SELECT count(*) FROM note") == [(1,)]


OF_PERSON = Declaration("notes", About.PERSON)
FAULTS = {
    "must set `declared`": lambda: declare(KeyHolder),
    "must be a sealed table": lambda: declare(Record),
    "must derive from": lambda: declare(Sealed, OF_PERSON),
    "must name its account": lambda: declare(KeyHolder, OF_PERSON, ["owner_id"]),
    "must name its person": lambda: declare(KeyHolder, OF_PERSON, ["person_id"]),
    "must be about that person": lambda: declare(KeyHolder, Declaration("notes", About.ACCOUNT)),
    "must give `key_of`": lambda: declare(HolderSealed, OF_PERSON),
    "and no other": lambda: declare(
        HolderSealed, Declaration("notes", About.PERSON, "document"), document_id=UUIDField()
    ),
    "must name its holder": lambda: declare(
        HolderSealed, Declaration("notes", About.ACCOUNT, "person"), ["person_id"]
    ),
    "one sealed column": lambda: declare(MasterSealed, OF_PERSON, more=SealedColumn(str)),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_table_that_would_be_missed_cannot_be_defined(fault):
    with pytest.raises(TypeError, match=fault):
        FAULTS[fault]()


def test_a_row_is_encrypted_only_with_the_key_that_its_table_declares(stack, investor):
    table = declare(HolderSealed, Declaration("notes", About.PERSON, "person"))
    with transaction():
        account = writing(stack, investor)
        note = table(owner_id=account.id, person_id=account.persons.oneself.id)
        note.holder = account.profile

        with pytest.raises(RuntimeError, match="declared holder"):
            note.write(table.text, "specimen")


def test_a_table_that_nobody_imports_is_found_in_any_folder(tmp_path, monkeypatch):
    (tmp_path / "deep/deeper").mkdir(parents=True)
    (tmp_path / "deep/deeper/note.py").write_text(
        "from peewee import UUIDField\n"
        "from models.orm.declaration import About, Declaration\n"
        "from models.orm.sealed import KeyHolder\n"
        "class Note(KeyHolder):\n"
        "    declared = Declaration('notes', About.ACCOUNT)\n"
        "    __module__ = 'specimen'\n"
        "    owner_id = UUIDField()\n"
    )
    monkeypatch.setattr("models.__path__", [str(tmp_path)])
    import_whole.cache_clear()

    assert "notes" in [table.declared.name for table in sealed_tables(Sealed)]
