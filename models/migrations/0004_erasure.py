"""The record of each erasure."""

from peewee import Database

SQL = """
CREATE TABLE erasure (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL REFERENCES profile,
    person_id uuid REFERENCES person,
    operator text NOT NULL,
    created_at timestamptz NOT NULL,
    key_version integer NOT NULL REFERENCES key_version,
    reason bytea NOT NULL
);
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
