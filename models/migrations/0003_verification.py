"""KYC requests."""

from peewee import Database

SQL = """
CREATE SEQUENCE review_queue;
CREATE TABLE verification (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL REFERENCES profile,
    version bigint NOT NULL,
    created_at timestamptz NOT NULL,
    created_by text NOT NULL,
    updated_at timestamptz NOT NULL,
    updated_by text NOT NULL,
    key_version integer REFERENCES key_version,
    wrapped_key bytea,
    status text NOT NULL,
    person_id uuid REFERENCES person,
    document_ids uuid[] NOT NULL,
    place bigint,
    submitted_at timestamptz,
    reviewer_id uuid,
    claim_used_at timestamptz,
    decided_at timestamptz,
    completed_at timestamptz,
    rejection_code text,
    snapshot bytea,
    remarks bytea,
    erased_at timestamptz,
    CHECK ((key_version IS NULL) = (wrapped_key IS NULL)),
    CHECK (reviewer_id <> owner_id)
);
CREATE INDEX ON verification (owner_id);
CREATE INDEX ON verification (key_version);
CREATE INDEX review_order ON verification (status, place)
    WHERE status IN ('Submitted', 'InReview');
CREATE UNIQUE INDEX one_live_verification ON verification (owner_id)
    WHERE status IN ('Draft', 'Submitted', 'InReview', 'Approved');

CREATE FUNCTION refuse_deletion() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'verification requests are never deleted';
END
$$;
CREATE TRIGGER never_deleted BEFORE DELETE OR TRUNCATE ON verification
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_deletion();
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
