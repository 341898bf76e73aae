"""What the ops console shows: live processes, the actors' last hour and jobs' progress."""

from peewee import Database

SQL = """
CREATE TABLE process (
    id uuid PRIMARY KEY,
    kind text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    created_at timestamptz NOT NULL,
    seen_at timestamptz NOT NULL,
    active_key integer,
    key_versions integer[] NOT NULL,
    metrics_port integer,
    lag_seconds double precision NOT NULL,
    lag_records bigint NOT NULL
);

CREATE TABLE actor_minute (
    minute timestamptz NOT NULL,
    actor text NOT NULL,
    bucket integer NOT NULL,
    runs bigint NOT NULL,
    failures bigint NOT NULL,
    seconds double precision NOT NULL,
    PRIMARY KEY (minute, actor, bucket)
);

ALTER TABLE job ADD done bigint NOT NULL DEFAULT 0, ADD total bigint NOT NULL DEFAULT 0;
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
