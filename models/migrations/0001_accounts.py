"""Accounts, persons, documents and templates, and the tables behind commands and events."""

from peewee import Database

SQL = """
CREATE TABLE key_version (
    version integer PRIMARY KEY,
    check_value bytea NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE TABLE retired_key (
    version integer PRIMARY KEY,
    retired_at timestamptz NOT NULL
);

CREATE TABLE profile (
    id uuid PRIMARY KEY,
    version bigint NOT NULL,
    created_at timestamptz NOT NULL,
    created_by text NOT NULL,
    updated_at timestamptz NOT NULL,
    updated_by text NOT NULL,
    key_version integer REFERENCES key_version,
    wrapped_key bytea,
    user_type text NOT NULL,
    status text NOT NULL,
    contacts_managed_by text NOT NULL,
    identity_version bigint NOT NULL,
    replica bytea,
    locale text,
    timezone text,
    self_created boolean NOT NULL,
    verification_status text NOT NULL,
    verification_changed_at timestamptz NOT NULL,
    erased_at timestamptz,
    CHECK ((key_version IS NULL) = (wrapped_key IS NULL))
);
CREATE INDEX ON profile (key_version);

CREATE TABLE person (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL REFERENCES profile,
    version bigint NOT NULL,
    created_at timestamptz NOT NULL,
    created_by text NOT NULL,
    updated_at timestamptz NOT NULL,
    updated_by text NOT NULL,
    key_version integer REFERENCES key_version,
    wrapped_key bytea,
    relation text NOT NULL,
    status text NOT NULL,
    documents_count integer NOT NULL CHECK (documents_count >= 0),
    details bytea,
    erased_at timestamptz,
    CHECK ((key_version IS NULL) = (wrapped_key IS NULL))
);
CREATE INDEX ON person (owner_id);
CREATE INDEX ON person (key_version);
CREATE UNIQUE INDEX one_active_self ON person (owner_id)
    WHERE relation = 'Self' AND status = 'Active';

CREATE TABLE document (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL REFERENCES profile,
    person_id uuid NOT NULL REFERENCES person,
    status text NOT NULL,
    created_at timestamptz NOT NULL,
    details bytea,
    key_version integer REFERENCES key_version,
    fingerprint bytea,
    CHECK ((key_version IS NULL) = (fingerprint IS NULL))
);
CREATE INDEX ON document (owner_id);
CREATE INDEX ON document (fingerprint);
CREATE INDEX ON document (key_version);

CREATE TABLE template (
    id uuid PRIMARY KEY,
    owner_id uuid NOT NULL REFERENCES profile,
    version bigint NOT NULL,
    created_at timestamptz NOT NULL,
    created_by text NOT NULL,
    updated_at timestamptz NOT NULL,
    updated_by text NOT NULL,
    person_id uuid NOT NULL REFERENCES person,
    document_ids uuid[] NOT NULL,
    status text NOT NULL,
    is_default boolean NOT NULL,
    usage_count bigint NOT NULL,
    last_used_at timestamptz,
    details bytea,
    CHECK (status = 'Active' OR NOT is_default)
);
CREATE INDEX ON template (owner_id);
CREATE UNIQUE INDEX one_default_template ON template (owner_id) WHERE is_default;

CREATE TABLE command (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    owner_id uuid NOT NULL,
    caller_id text NOT NULL,
    name text NOT NULL,
    idempotency_key bytea UNIQUE,
    status text NOT NULL,
    attempts integer NOT NULL,
    not_before timestamptz NOT NULL DEFAULT now(),
    created_at timestamptz NOT NULL,
    key_version integer REFERENCES key_version,
    content bytea,
    CHECK (status <> 'Failed' OR idempotency_key IS NULL)
);
CREATE INDEX parked_commands ON command (owner_id, position) WHERE status = 'Pending';
CREATE INDEX ON command (owner_id);
CREATE INDEX ON command (created_at);
CREATE INDEX ON command (key_version);

CREATE TABLE outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic text NOT NULL,
    key uuid NOT NULL,
    body text NOT NULL,
    traceparent text NOT NULL,
    created_at timestamptz NOT NULL,
    published_at timestamptz,
    held_until timestamptz,
    error text
);
CREATE INDEX unpublished_events ON outbox (id) WHERE published_at IS NULL;
CREATE INDEX unpublished_by_key ON outbox (key, topic, id) WHERE published_at IS NULL;
CREATE INDEX published_events ON outbox (published_at) WHERE published_at IS NOT NULL;

CREATE TABLE audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL,
    owner_id uuid,
    actor_id text NOT NULL,
    actor_role text NOT NULL,
    action text NOT NULL,
    discloses boolean NOT NULL,
    record_ids uuid[] NOT NULL,
    fields text[] NOT NULL,
    trace_id text NOT NULL
);
CREATE INDEX ON audit (owner_id, id);
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the audit trail is append-only';
END
$$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE audit ENABLE ALWAYS TRIGGER append_only;

CREATE TABLE identity_message (
    id text PRIMARY KEY,
    seen_at timestamptz NOT NULL
);
CREATE INDEX ON identity_message (seen_at);
CREATE TABLE identity_block (
    id uuid PRIMARY KEY,
    version bigint NOT NULL
);
CREATE TABLE dead_letter (
    id uuid PRIMARY KEY,
    owner_id uuid,
    partition integer NOT NULL,
    "offset" bigint NOT NULL,
    reason text NOT NULL,
    created_at timestamptz NOT NULL,
    replay_wanted boolean NOT NULL,
    key_version integer NOT NULL REFERENCES key_version,
    record bytea NOT NULL
);

CREATE TABLE job (
    name text PRIMARY KEY,
    due_at timestamptz NOT NULL,
    resend_at timestamptz,
    runner uuid,
    leased_until timestamptz,
    started_at timestamptz,
    finished_at timestamptz,
    succeeded boolean
);
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
