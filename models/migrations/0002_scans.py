"""Scans, and what each document remembers about its expiry reminders."""

from peewee import Database

SQL = """
ALTER TABLE document ADD reminders bytea;

CREATE TABLE scan (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL REFERENCES profile,
    person_id uuid NOT NULL REFERENCES person,
    document_id uuid NOT NULL,
    state text NOT NULL,
    is_held boolean NOT NULL,
    created_at timestamptz NOT NULL,
    sweep_at timestamptz,
    details bytea
);
CREATE INDEX ON scan (owner_id, person_id);
CREATE INDEX ON scan (sweep_at) WHERE sweep_at IS NOT NULL;
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
