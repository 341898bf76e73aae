"""What drawing scans needs, and which of them are still stored in the clear."""

from peewee import Database

SQL = """
ALTER TABLE command ADD is_aside boolean NOT NULL DEFAULT false;

-- The default marks the rows that are there, without writing the table again.
ALTER TABLE scan ADD backlog text DEFAULT 'Encrypt', ADD busy_until timestamptz;
ALTER TABLE scan ALTER backlog DROP DEFAULT;
CREATE INDEX ON scan (backlog, id) WHERE backlog IS NOT NULL;
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
