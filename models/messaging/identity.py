"""Applying identity's events: each once, and never an older one over a newer."""

from datetime import datetime
from uuid import UUID

from peewee import BigIntegerField, TextField, UUIDField

from contracts.access import Author, Guard
from contracts.errors import Blocked
from contracts.identity import IdentityMessage, UserBlocked, UserStatus, UserUpserted
from contracts.kit.clock import now
from models.account import Account, Switches, locked_profile
from models.orm.base import Column, Row
from models.orm.statements import rows_with
from models.privacy.audit import Audit
from models.profile import Profile

SYNC_USER = "syncUser"
BLOCK_USER = "blockUser"


class SeenMessage(Row):
    class Meta:
        table_name = "identity_message"

    id = TextField(primary_key=True)
    seen_at = Column[datetime](default=now)


class IdentityBlock(Row):
    """The latest block. It is kept apart from the profile, which may not exist yet."""

    id = UUIDField(primary_key=True)
    version = BigIntegerField()


def apply_message(switches: Switches, message: IdentityMessage, author: Author) -> bool:
    """Return False if the message was skipped."""
    event = message.event
    profile = locked_profile(event.id)
    first_time = SeenMessage(id=message.message_id).insert_or("ON CONFLICT DO NOTHING")
    if not first_time or (profile and profile.erased_at):
        return False
    blocks = rows_with(IdentityBlock, "id", event.id)
    blocked_at = blocks[0].version if blocks else -1
    known_version = profile.identity_version if profile else -1

    if isinstance(event, UserBlocked):
        if event.version <= blocked_at or event.version < known_version:
            return False
        _block(event, profile, author)
    else:
        if event.version <= known_version:
            return False
        event.require_sensible()  # only now, so that a replay skips what identity has mended
        _upsert(switches, event, profile, author, blocked=event.version <= blocked_at)
    return True


def require_not_blocked(user_id: UUID) -> None:
    """The guard for staff, who need no profile here."""
    profile = Profile.find(user_id)
    if profile:
        profile.require(Guard.ACTIVE)
    elif rows_with(IdentityBlock, "id", user_id):
        raise Blocked


def _block(event: UserBlocked, profile: Profile | None, author: Author) -> None:
    IdentityBlock.insert(id=event.id, version=event.version).on_conflict(
        conflict_target=[IdentityBlock.id], preserve=[IdentityBlock.version]
    ).execute()
    if profile is None:  # staff have none, and a restore must not let them in either
        Audit.add(BLOCK_USER, author, event.id)
    elif profile.status != UserStatus.BLOCKED:
        profile.status = UserStatus.BLOCKED.value
        profile.store(author)
        Audit.add(BLOCK_USER, author, profile.id, fields=["status"])


def _upsert(
    switches: Switches,
    event: UserUpserted,
    profile: Profile | None,
    author: Author,
    *,
    blocked: bool,
) -> None:
    if profile is None:
        profile = Profile(id=event.id)
        profile.take_new_key()
    account = Account(switches, profile, author)
    changed = profile.follow(event, blocked=blocked)
    if profile.version and not changed:
        profile.update_later()
        return
    profile.store(author)
    account.follow_identity()
    Audit.add(SYNC_USER, author, profile.id, fields=changed, new_persons=account.persons.added)
