"""A scan's row. It outlives its file in storage, so that no file is ever lost track of."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Self
from uuid import UUID

from msgspec.structs import replace
from peewee import BooleanField, UUIDField

from contracts.access import Author
from contracts.document import ScanView
from contracts.errors import LimitReached
from contracts.kit.clock import now
from contracts.kit.command import NotReady
from contracts.kit.values import Value
from contracts.scan import REASONS, UNKNOWN_TYPE, NewUpload, StoredFile, invalid
from contracts.scan_file import Flaw
from infra.cipher import KEY_BYTES
from models.orm.base import MAX_WITH_ARCHIVED, Column, EnumColumn
from models.orm.declaration import About, Declaration
from models.orm.sealed import HolderSealed, KeyHolder, SealedColumn

KEPT_UNUSED = timedelta(days=1)
# Attaching ends well before the clean-up begins, so the two never meet on one file.
ATTACHABLE_FOR = KEPT_UNUSED - timedelta(hours=1)
LOOK_AGAIN_AFTER = timedelta(hours=1)
RETRY_AFTER = timedelta(minutes=5)
# How long a file stays that only another backup may need, in case the wrong one was restored.
REPRIEVE = timedelta(days=30)
DETAILS_ROOM = 2048

# Has the file drawn, without waiting for that.
Examine = Callable[["Scan"], Future[None] | None]


class ScanState(StrEnum):
    UPLOADING = "Uploading"
    ATTACHED = "Attached"
    REMOVED = "Removed"
    DELETED = "Deleted"


class Backlog(StrEnum):
    """What comes next for a file that was stored in the clear."""

    ENCRYPT = "Encrypt"
    DRAW = "Draw"


class ScanDetails(Value):
    """`content_type` is the client's hint until the file is drawn. `key` encrypts its files."""

    file_name: str
    content_type: str
    size: int
    key: bytes | None = None
    pages: list[tuple[int, int]] = []  # noqa: RUF012 - msgspec copies it
    flaw: Flaw | None = None


class Scan(HolderSealed):
    """Encrypted with its person's key. `is_evidence` means that a KYC request shows the file."""

    declared = Declaration("scans", About.PERSON, key_of="person")

    owner_id = UUIDField()
    person_id = UUIDField()
    document_id = UUIDField()
    state = EnumColumn(ScanState, default=ScanState.UPLOADING)
    is_evidence = BooleanField(default=False, column_name="is_held")
    sweep_due_at = Column[datetime | None](null=True)
    backlog = EnumColumn[Backlog](Backlog, null=True)
    busy_until = Column[datetime | None](null=True)
    details = SealedColumn(ScanDetails, room=DETAILS_ROOM)

    @classmethod
    def announce(cls, file_id: UUID, person: KeyHolder, new: NewUpload) -> None:
        document_id = new.document_id
        known = cls.select().where(cls.owner_id == person.owner(), cls.document_id == document_id)
        if known.count() >= MAX_WITH_ARCHIVED:
            raise LimitReached("uploads", MAX_WITH_ARCHIVED)
        scan = cls(
            id=file_id,
            owner_id=person.owner(),
            person_id=person.id,
            document_id=document_id,
            sweep_due_at=now() + KEPT_UNUSED,
        )
        scan.holder = person
        hint = new.content_type or UNKNOWN_TYPE
        scan.write(cls.details, ScanDetails(new.file_name, hint, new.size, os.urandom(KEY_BYTES)))
        scan.insert_later()

    @classmethod
    def awaiting(cls, person: KeyHolder, document_id: UUID, file_id: UUID) -> Self | None:
        """The upload, if it was made for this document and can still be attached."""
        scan = cls.get_or_none(
            cls.id == file_id,
            cls.person_id == person.id,
            cls.document_id == document_id,
            cls.state == ScanState.UPLOADING,
            cls.created_at > now() - ATTACHABLE_FOR,
        )
        if scan:
            scan.holder = person
        return scan

    @classmethod
    def due(cls, limit: int, but: Sequence[object] = ()) -> list[Self]:
        due = cls.select().where(cls.sweep_due_at <= now(), cls.id.not_in(but))
        return list(due.order_by(cls.sweep_due_at).limit(limit))

    @classmethod
    def reprieve(cls, owner_id: UUID, ids: Iterable[UUID]) -> None:
        """Put off deleting these files: their rows may be from before they were needed."""
        doomed = cls.owner_id == owner_id, cls.id.in_(list(ids)), cls.sweep_due_at.is_null(False)
        cls.update(sweep_due_at=now() + REPRIEVE).where(*doomed).execute()

    @classmethod
    def erase(cls, rows: Sequence[Self], author: Author) -> None:
        """The row stays until the clean-up has deleted its file."""
        for scan in rows:
            scan.shred()
            scan.state, scan.sweep_due_at = ScanState.REMOVED, now()
            scan.update_later()

    @property
    def is_erased(self) -> bool:
        return self.details is None

    @cached_property
    def decrypted(self) -> ScanDetails:
        return self.read(Scan.details)

    @property
    def is_needed(self) -> bool:
        return self.is_evidence or self.state is ScanState.ATTACHED

    @property
    def is_reprieved(self) -> bool:
        return not self.is_needed and (self.sweep_due_at or now()) > now() + KEPT_UNUSED

    @property
    def file(self) -> StoredFile:
        return StoredFile(self.owner_id, self.id, self.decrypted.key)

    @property
    def is_examined(self) -> bool:
        return bool(self.decrypted.pages or self.decrypted.flaw)

    @property
    def is_busy(self) -> bool:
        return self.busy_until is not None and self.busy_until > now()

    def amend(self, **changes: object) -> None:
        self.decrypted = replace(self.decrypted, **changes)
        self.write(Scan.details, self.decrypted)
        self.update_later()

    def attach(self, examine: Examine) -> None:
        if self.decrypted.flaw:
            raise invalid(REASONS[self.decrypted.flaw])
        if not self.is_examined:
            raise NotReady(examine(self))
        self.state = ScanState.ATTACHED
        self.update_later()

    def remove(self) -> None:
        self.state = ScanState.REMOVED
        self.sweep_due_at = now() + KEPT_UNUSED
        self.update_later()

    def release(self) -> None:
        """No KYC request shows it any more."""
        self.is_evidence = False
        if not self.is_needed:
            self.sweep_due_at = now()
        self.update_later()

    def mark_swept(self) -> None:
        """Does nothing if the row has got another `sweep_due_at` since it was read."""
        unchanged = (Scan.id == self.id) & (Scan.sweep_due_at == self.sweep_due_at)
        # Until then, an upload or a drawing under way may write the file again.
        uploads_end = self.created_at + KEPT_UNUSED
        if self.is_needed:
            Scan.update(sweep_due_at=None).where(unchanged).execute()
        elif uploads_end > now():
            again = min(uploads_end, now() + LOOK_AGAIN_AFTER)
            Scan.update(state=ScanState.DELETED, sweep_due_at=again).where(unchanged).execute()
        else:
            Scan.delete().where(unchanged).execute()

    def postpone_sweep(self) -> None:
        unchanged = (Scan.id == self.id) & (Scan.sweep_due_at == self.sweep_due_at)
        Scan.update(sweep_due_at=now() + RETRY_AFTER).where(unchanged).execute()

    def view(self) -> ScanView:
        return ScanView(
            self.id, self.decrypted.file_name, self.decrypted.content_type, self.decrypted.size
        )
