from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Self
from uuid import UUID

from msgspec import UNSET
from msgspec.structs import replace
from peewee import BigIntegerField, BooleanField, TextField

from contracts.access import Author, Guard
from contracts.errors import Blocked, Erased, UserTypeNotAllowed
from contracts.fields.names import PARTS, spelling_of
from contracts.identity import UNKNOWN, ManagedBy, UserStatus, UserType, UserUpserted
from contracts.kit.clock import now
from contracts.kit.values import Value, differences, patched
from contracts.profile import Capabilities, ProfileView, SettingsChanges, VerificationStatus
from models.orm.base import Aggregate, Column, EnumColumn
from models.orm.declaration import About, Declaration
from models.orm.sealed import KeyHolder, SealedColumn
from models.orm.statements import rows_with


class FullName(Value):
    last_name: str | None = None
    first_name: str | None = None
    middle_name: str | None = None

    @property
    def spelling(self) -> list[str]:
        """Equal for two ways to write the same name."""
        return [spelling_of(getattr(self, part), none) for part, none in PARTS.items()]

    @property
    def whole(self) -> str:
        return " ".join(filter(None, (self.last_name, self.first_name, self.middle_name)))

    def differs_from(self, known: "FullName") -> bool:
        """A part that was not known, letter case and ё for е make no other name."""

        def loosely(name: FullName) -> list[str]:
            return [part.casefold().replace("ё", "е") for part in name.spelling]

        parts = zip(loosely(self), loosely(known), strict=True)
        return any(theirs and theirs != ours for ours, theirs in parts)


class Replica(FullName):
    """What identity says of the user, tidied but never refused."""

    email: str | None = None
    phone: str | None = None
    user_type: str = UNKNOWN
    status: str = UNKNOWN
    contacts_managed_by: str = UNKNOWN


class Profile(Aggregate, KeyHolder):
    """An account's root. Its id is identity's user id."""

    declared = Declaration("profile", About.ACCOUNT)
    owner_field = "id"

    user_type = TextField(default=UNKNOWN)
    status = TextField(default=UNKNOWN)
    contacts_managed_by = TextField(default=UNKNOWN)
    identity_version = BigIntegerField(default=-1)
    replica = SealedColumn(Replica)
    locale = TextField(null=True)
    timezone = TextField(null=True)
    has_had_self = BooleanField(default=False)
    verification_status = EnumColumn(VerificationStatus, default=VerificationStatus.NOT_VERIFIED)
    verification_changed_at = Column[datetime](default=now)
    erased_at = Column[datetime | None](null=True)

    @staticmethod
    def find(user_id: UUID) -> "Profile | None":
        return next(iter(rows_with(Profile, "id", user_id)), None)

    @classmethod
    def erase(cls, rows: Sequence[Self], author: Author) -> None:
        """The row stays, so that identity cannot bring the account back."""
        for profile in rows:
            if not profile.is_erased:
                profile.shred()
                profile.locale = profile.timezone = None
                profile.status, profile.erased_at = UNKNOWN, now()
                profile.store(author)

    @property
    def is_erased(self) -> bool:
        return self.erased_at is not None

    @cached_property
    def decrypted(self) -> Replica:
        return self.read(Profile.replica) if self.version else Replica()

    @property
    def is_active(self) -> bool:
        return self.status == UserStatus.ACTIVE

    @property
    def is_investor(self) -> bool:
        return self.user_type == UserType.INVESTOR

    @property
    def is_managed(self) -> bool:
        return self.contacts_managed_by != ManagedBy.SELF

    def require(self, guard: Guard) -> None:
        if self.erased_at:
            raise Erased
        if guard is not Guard.EXISTS and not self.is_active:
            raise Blocked
        if guard is Guard.INVESTOR and not self.is_investor:
            raise UserTypeNotAllowed

    def change_settings(self, changes: SettingsChanges) -> list[str]:
        named = {"locale": changes.locale, "timezone": changes.timezone}
        changed = [name for name, new in named.items() if new not in (UNSET, getattr(self, name))]
        for name in changed:
            setattr(self, name, named[name])
        return changed

    def follow(self, user: UserUpserted, *, blocked: bool) -> list[str]:
        """Take identity's state, and name the fields that changed."""
        replica = patched(Replica(), user.tidied())
        if blocked:
            replica = replace(replica, status=UserStatus.BLOCKED.value)
        changed = differences(replace(self.decrypted, status=self._shown_status), replica)
        self.user_type = _known(UserType, replica.user_type)
        self.status = _known(UserStatus, replica.status)
        self.contacts_managed_by = _known(ManagedBy, replica.contacts_managed_by)
        self.identity_version = user.version
        self.write(Profile.replica, replica)
        self.decrypted = replica
        return changed

    def view(
        self, self_person_id: UUID | None, status: VerificationStatus, *, may_apply: bool
    ) -> ProfileView:
        invests = self.is_active and self.is_investor
        return ProfileView(
            *self.stamp(),
            user_type=self.decrypted.user_type,
            status=self._shown_status,
            contacts_managed_by=self.decrypted.contacts_managed_by,
            last_name=self.decrypted.last_name,
            first_name=self.decrypted.first_name,
            middle_name=self.decrypted.middle_name,
            email=self.decrypted.email,
            phone=self.decrypted.phone,
            locale=self.locale,
            timezone=self.timezone,
            verification_status=status,
            self_person_id=self_person_id,
            capabilities=Capabilities(
                edit_contacts=self.is_active and not self.is_managed,
                edit_self_name=invests and not self.is_managed,
                manage_persons=invests,
                manage_requisites=invests,
                submit_verification=invests and may_apply,
            ),
        )

    @property
    def _shown_status(self) -> str:
        """A block changes the column alone, since it needs no keys."""
        return self.decrypted.status if self.status == UNKNOWN else self.status


def _known(members: type[StrEnum], word: str) -> str:
    """For a clear column. A word that we do not know could be anything, even a name."""
    return word if word in list(members) else UNKNOWN
