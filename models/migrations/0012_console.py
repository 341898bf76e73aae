"""What the ops console needs to judge by answers, and to say why something waits."""

from peewee import Database

SQL = """
CREATE TABLE activity (
    minute timestamptz NOT NULL,
    source text NOT NULL,
    name text NOT NULL,
    ending text NOT NULL,
    code text NOT NULL,
    bucket integer NOT NULL,
    runs bigint NOT NULL,
    seconds double precision NOT NULL,
    last_at timestamptz NOT NULL,
    PRIMARY KEY (minute, source, name, ending, code, bucket)
);
INSERT INTO activity
SELECT minute, 'actor', actor, part.ending, '', bucket, part.runs,
    seconds * part.runs / old.runs, minute
FROM actor_minute old,
    LATERAL (VALUES ('ok', runs - failures), ('failed', failures)) AS part (ending, runs)
WHERE part.runs > 0;
DROP TABLE actor_minute;

CREATE TABLE acknowledgement (
    alert text NOT NULL,
    subject text NOT NULL,
    through timestamptz NOT NULL,
    PRIMARY KEY (alert, subject)
);

CREATE TABLE job_run (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    started_at timestamptz NOT NULL,
    finished_at timestamptz NOT NULL,
    succeeded boolean NOT NULL,
    done bigint NOT NULL,
    made bigint NOT NULL,
    failed bigint NOT NULL,
    error text,
    operator text
);
INSERT INTO job_run (name, started_at, finished_at, succeeded, done, made, failed)
SELECT name, started_at, finished_at, succeeded, done, 0, 0
FROM job WHERE finished_at >= started_at;

-- With defaults, since an older process still reports.
ALTER TABLE process ADD missed_at timestamptz, ADD lacks text[] NOT NULL DEFAULT '{}',
    ADD caught_up_at timestamptz, ADD migration text;

ALTER TABLE dead_letter ADD field text, ADD replays integer NOT NULL DEFAULT 0,
    ADD replayed_at timestamptz;

ALTER TABLE command ADD cause text;
CREATE INDEX failed_commands ON command (created_at) WHERE cause IS NOT NULL;
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
