"""The audit trail as ranges of ids, which is how the ledger holds it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict

from contracts.ledger import Entry
from infra.database import db
from infra.keys import bound_keys
from models.messaging.identity import BLOCK_USER
from models.privacy.audit import Audit, signature_of

LAST_ID = 2**63 - 1

# As JSON, which is several times quicker to read than the driver's own values.
_ROWS = """
    SELECT id, json_build_array(id, at, owner_id, actor_id, actor_role, action, discloses,
        record_ids, fields, trace_id, new_persons, encode(signature, 'base64'))::text
    FROM audit WHERE id > %s AND id <= %s ORDER BY id LIMIT %s
"""
_COPIES = """
    SELECT id FROM audit late WHERE id > %s AND id <= %s AND EXISTS (
        SELECT FROM audit
        WHERE at = late.at AND signature = late.signature AND id < late.id OFFSET 0
    )
"""
_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'audit'::regclass AND mode = 'RowExclusiveLock' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_MOVE_BACK = """
    UPDATE audit SET id = lost.id
    FROM unnest(%s::bigint[], %s::timestamptz[], %s::bytea[]) AS lost (id, at, signature)
    WHERE audit.id = (
        SELECT min(id) FROM audit WHERE at = lost.at AND signature = lost.signature AND id > lost.id
    )
    RETURNING lost.id
"""

_decoder = msgspec.json.Decoder(Entry)


class Stored(NamedTuple):
    """A row that we could not have written has no entry."""

    id: int
    entry: Entry | None


def stored(after: int, through: int, limit: int | None = None) -> list[Stored]:
    rows = db.execute_sql(_ROWS, (after, through, limit))
    return [Stored(row_id, _decoded(text)) for row_id, text in rows]


def genuine(rows: Sequence[Stored], trusted_through: int) -> Iterator[Entry]:
    """Leave out those of these consecutive rows that the service did not write."""
    if not rows:
        return
    secret = bound_keys().lasting_secret()
    copies = {row_id for (row_id,) in db.execute_sql(_COPIES, (rows[0].id - 1, rows[-1].id))}
    for _, entry in rows:
        if entry and (
            entry.id <= trusted_through
            or is_keyless(entry)
            or (entry.signature == signature_of(entry, secret) and entry.id not in copies)
        ):
            yield entry


def is_keyless(entry: Entry) -> bool:
    """Blocks and operators' tools work without the keys, so their records may be unsigned."""
    needs_no_keys = entry.action == BLOCK_USER or entry.owner_id is None
    return entry.signature is None and needs_no_keys and not (entry.discloses or entry.new_persons)


def last_id_given() -> int:
    """Not the greatest id in the table: that may be anything in a row that was made by hand."""
    query = "SELECT last_value - (NOT is_called)::int FROM audit_id_seq"
    return int(db.execute_sql(query).fetchone()[0])


def writers() -> set[str]:
    """The transactions that may hold an id which they have not committed."""
    return {name for (name,) in db.execute_sql(_WRITERS)}


def give_ids_above(last: int) -> None:
    if last_id_given() < last:
        db.execute_sql("SELECT setval('audit_id_seq', %s)", (last,))


def lacking(entries: Sequence[Entry]) -> list[Entry]:
    held = dict(stored(entries[0].id - 1, entries[-1].id)) if entries else {}
    return [entry for entry in entries if held.get(entry.id) != entry]


def put_back(entries: Sequence[Entry], after: int, through: int) -> None:
    """Make this range of ids hold these entries. Whatever else is there moves to the end."""
    wanted = {entry.id: entry for entry in entries}
    others = [
        row.id for row in stored(after, through) if not row.entry or row.entry != wanted.get(row.id)
    ]
    db.execute_sql("UPDATE audit SET id = DEFAULT WHERE id = ANY(%s::bigint[])", (others,))
    if lost := lacking(entries):
        # An earlier catch-up of the same backup may have entered them under other ids.
        columns = [[getattr(each, name) for each in lost] for name in ("id", "at", "signature")]
        moved = {row_id for (row_id,) in db.execute_sql(_MOVE_BACK, columns)}
        for entry in lost:
            if entry.id not in moved:
                Audit(**asdict(entry)).insert_later()


def _decoded(text: str) -> Entry | None:
    try:
        return _decoder.decode(text)
    except msgspec.DecodeError:
        return None
