"""An account with something in every encrypted column, and a look at all that a database holds."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

from contracts.errors import RecordUnreadable
from infra.cipher import Cipher
from infra.keyring import KeyFile, MasterKey
from models.orm.catalog import sealed_tables
from models.orm.sealed import Sealed
from tests.support import kyc
from tests.support.clients import Client, User, succeeded
from tests.support.scans import PNG, download_scan, upload_scan

SNAPSHOT_KEY = "deal-1"

# Each marks one value. Those of the spouse begin with "spouse".
MARKED = (
    *("last_name", "email", "issuer", "file_name", "scan", "template", "address"),
    *("spouse_name", "spouse_issuer", "spouse_file_name", "spouse_scan"),
    *("spouse_template", "spouse_address", "comment", "dead_letter"),
)


@dataclass(frozen=True)
class Part:
    """A person, with a passport, its scan, and a template that the CRM has a snapshot of."""

    person_id: str
    passport_id: str
    passport_number: str
    file_id: str
    template_id: str
    snapshot: dict


@dataclass(frozen=True)
class FullAccount:
    """`marks` are words found in this account alone. Look for them with `marks.found_in`.

    The two of scans are in the files' bytes, and a dead letter holds its own in base64.
    """

    user: User
    marks: dict[str, str]
    own: Part
    spouse: Part
    rejected: kyc.Application
    approved: kyc.Application
    reviewer: Client

    @property
    def id(self):
        return self.user.id


def fill_account(stack, *, for_deals=True):
    """Only `erasure.reason` stays empty: see `leave_erasure`. 0.1.0 takes nothing `for_deals`."""
    marks = {name: new_mark() for name in MARKED}
    user = stack.new_investor(LastName=marks["last_name"], Email=f"{marks['email']}@example.com")
    own = _fill_person(stack, user, user.self_id, marks, "")
    spouse_id = user.add_person(lastName=marks["spouse_name"])["id"]
    if for_deals:
        marks |= _prepare_for_deals(user, spouse_id)
    spouse = _fill_person(stack, user, spouse_id, marks, "spouse_")

    reviewer = stack.staff("reviewer")
    problems = [{"documentId": own.passport_id, "field": "number"}]
    rejected = kyc.rejected(
        _apply(user, own), reviewer, comment=marks["comment"], problems=problems
    )
    approved = kyc.approved(_apply(user, own), reviewer)

    cut_off = json.dumps({"Payload": {"Id": user.id, "LastName": marks["dead_letter"]}})[:-2]
    stack.publish_raw(user.id, cut_off.encode())
    stack.until(lambda: stack.sql("SELECT 1 FROM dead_letter WHERE owner_id = %s", user.id))
    return FullAccount(user, marks, own, spouse, rejected, approved, reviewer)


def leave_erasure(stack, user):
    """Add a person and erase them, which stores a reason. Returns the reason, a mark."""
    reason, person = new_mark(), user.add_person(relation="Other")
    stack.run("erase", user.id, "--person", person["id"], "--reason", reason, "--yes")
    return reason


def what_is_read(stack, account):
    """All that the owner, the CRM and the reviewer can get."""
    user, read = account.user, []
    for path in "/me", "/persons", "/verification":
        read.append(succeeded(user.get(path)))
    read.append(succeeded(user.get("/requisite-templates")))
    for part in account.own, account.spouse:
        read.append(succeeded(user.get(f"/persons/{part.person_id}/documents")))
        scan = download_scan(user, part.person_id, part.passport_id, part.file_id)
        read.append((scan.content, scan.headers["Content-Disposition"].partition(";")[2]))
        key = {"Idempotency-Key": f"{SNAPSHOT_KEY}/{part.template_id}"}
        read.append(succeeded(stack.crm().snapshot(user.id, part.template_id, headers=key)))
    for application in account.rejected, account.approved:
        snapshot = succeeded(account.reviewer.get(f"{application.path}/snapshot"))
        read.append([snapshot["person"], [each["fields"] for each in snapshot["documents"]]])
    return read


def new_mark():
    """A word that passes for a name, and that no normalisation changes."""
    return "".join(secrets.choice("bcdfghjklmnpqrstvwxz") for _ in range(16))


def _prepare_for_deals(user, spouse_id):
    """Returns the new marks."""
    place, home, text = new_mark(), new_mark(), new_mark()
    details = {"sex": "Female", "birthPlace": place, "registrationAddress": home}
    succeeded(user.patch(f"/persons/{spouse_id}", details))
    consent = {"givenBy": "Person", "textUrl": f"https://example.com/{text}"}
    succeeded(user.post(f"/persons/{spouse_id}/consent", consent))
    return {"spouse_birth_place": place, "spouse_home": home, "spouse_consent": text}


def _fill_person(stack, user, person_id, marks, prefix):
    number = str(100000 + secrets.randbelow(900000))
    issuer = marks[f"{prefix}issuer"]
    passport_id = user.add_passport(person_id, number=number, issuedBy=issuer)["id"]
    content, name = PNG + marks[f"{prefix}scan"].encode(), f"{marks[f'{prefix}file_name']}.png"
    file_id = upload_scan(user, person_id, passport_id, content, name)["fileId"]
    template_id = user.add_template(
        person_id,
        [passport_id],
        name=marks[f"{prefix}template"],
        contacts={"address": marks[f"{prefix}address"]},
    )["id"]
    key = {"Idempotency-Key": f"{SNAPSHOT_KEY}/{template_id}"}
    snapshot = succeeded(stack.crm().snapshot(user.id, template_id, headers=key))
    return Part(person_id, passport_id, number, file_id, template_id, snapshot)


def _apply(user, own):
    draft = succeeded(user.post(kyc.REQUESTS, {"documentIds": [own.passport_id]}))
    application = kyc.Application(user, draft["id"], own.person_id, own.passport_id, own.file_id)
    succeeded(user.post(f"{application.path}/submit"))
    return application


@dataclass(frozen=True)
class Cell:
    """One filled encrypted column of one row. `clear` is None if no key opens it."""

    table: str
    column: str
    row_id: str
    owner_id: str | None
    sealed: bytes
    clear: bytes | None

    @property
    def place(self):
        return self.table, self.column, self.row_id


def sealed_columns():
    """Every `(table, column)` that a model declares as encrypted."""
    return {
        (table._meta.table_name, column.column_name)
        for table in sealed_tables(Sealed)
        for column in table.sealed_columns()
    }


def decrypt_everything(stack, *keyrings):
    """Every filled encrypted cell, opened as by a thief who has the database and the keyrings.

    It tries each master key and each data key of the row's owner, whatever the row says it is
    under. The keyring is the stack's file, unless some `Keyring`s are given.
    """
    keyrings = keyrings or [KeyFile(Path(stack.env["PIN_KEYS"])).read()]
    masters = [MasterKey(*key).cipher for ring in keyrings for key in ring.keys.items()]
    data_keys, cells = {}, []
    for table, column, row_id, owner_id, sealed in _stored(stack):
        place = f"{table}.{column}/{row_id}/{owner_id}"
        clear = _open(sealed, place, masters + data_keys.get(owner_id, []))
        if column == "wrapped_key" and clear:
            data_keys.setdefault(owner_id, []).append(Cipher(clear))
        cells.append(Cell(table, column, row_id, owner_id, sealed, clear))
    return cells


def _stored(stack):
    """In one statement, so as of one moment, and with the data keys first."""
    query = " UNION ALL ".join(
        f"SELECT '{table}', '{column}', id::text, {'id' if table == 'profile' else 'owner_id'},"
        f" {column} FROM {table} WHERE {column} IS NOT NULL"
        for table, column in sorted(sealed_columns())
    )
    rows = [
        (table, column, row_id, owner_id and str(owner_id), bytes(sealed))
        for table, column, row_id, owner_id, sealed in stack.sql(query)
    ]
    return sorted(rows, key=lambda row: row[1] != "wrapped_key")


def _open(sealed, place, ciphers):
    for cipher in ciphers:
        try:
            return cipher.decrypt(sealed, place)
        except RecordUnreadable:
            continue
    return None
