"""A request beside an approval, why one ended, and what keyed hashes and padding need."""

from peewee import Database

SQL = r"""
-- They find what is still in ciphertext format 1, and are empty once it is padded.
CREATE INDEX unpadded_commands ON command (id) WHERE substr(content, 1, 1) = '\x01';
CREATE INDEX unpadded_letters ON dead_letter (id) WHERE substr(record, 1, 1) = '\x01';
CREATE INDEX unpadded_erasures ON erasure (id) WHERE substr(reason, 1, 1) = '\x01';
CREATE INDEX unpadded_profiles ON profile (id) WHERE substr(wrapped_key, 1, 1) = '\x01';
CREATE INDEX unpadded_persons ON person (owner_id) WHERE substr(wrapped_key, 1, 1) = '\x01';
CREATE INDEX unpadded_requests ON verification (owner_id) WHERE substr(wrapped_key, 1, 1) = '\x01';

ALTER TABLE key_version ADD wrapped_secret bytea;

ALTER TABLE verification ADD outdated_at timestamptz, ADD outdated_reason text;
UPDATE verification SET outdated_at = completed_at WHERE status = 'Outdated';
DROP INDEX one_live_verification;
CREATE UNIQUE INDEX one_approval ON verification (owner_id) WHERE status = 'Approved';
CREATE UNIQUE INDEX one_open_verification ON verification (owner_id)
    WHERE status IN ('Draft', 'Submitted', 'InReview');

-- A request that nobody decided used to wipe out the status from before it.
UPDATE profile
SET verification_status = ended.status, verification_changed_at = now(), version = version + 1
FROM (
    SELECT DISTINCT ON (owner_id) owner_id, status FROM verification
    WHERE status IN ('Rejected', 'Outdated')
    ORDER BY owner_id, decided_at DESC NULLS LAST
) ended
WHERE ended.owner_id = profile.id AND erased_at IS NULL
    AND verification_status IN ('NotVerified', 'Outdated') AND verification_status <> ended.status;
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
