"""Shuts out the processes of schema 5, which do not check what they write to.

They take a missing column for an outage, so they answer 503 and lose nothing. The tables go in
the order in which writers lock them.
"""

from peewee import Database

SQL = """
ALTER TABLE job RENAME runner TO runner_id;
ALTER TABLE dead_letter RENAME "offset" TO record_offset;
ALTER TABLE command RENAME name TO operation;
ALTER TABLE profile RENAME self_created TO has_had_self;
ALTER TABLE scan RENAME sweep_at TO sweep_due_at;
ALTER TABLE key_version RENAME created_at TO first_used_at;

CREATE FUNCTION require_row(table_name text, changed bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF changed = 0 THEN
        RAISE EXCEPTION USING MESSAGE = 'no such row to update in ' || table_name;
    END IF;
END
$$;
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
