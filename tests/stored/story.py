"""What goes into a stored folder, and the questions that read it back.

No answer may depend on the day when it is read: each document has expired long ago, never
expires, or does so in a far century.
"""

import json
from uuid import uuid4

from actors.registry import JOBS
from manage.local.identity import user_blocked, user_upserted
from tests.support import family, kyc
from tests.support.clients import ADMIN, INTERNAL, SELF_SERVICE, succeeded
from tests.support.commands import ASYNC, await_relay
from tests.support.inprocess import run_job, services_of
from tests.support.ops import OPS
from tests.support.problems import refused
from tests.support.scans import JPEG, Slot, scans_path, send_bytes, stage_scan, upload_scan
from tests.support.stack import PERSONS_TOPIC
from tests.support.subjects import erase
from tests.support.waiting import eventually

BORN = "1960-02-29"  # a passport issued from the age of 45 never expires
ISSUED = {"issuedAt": "2010-06-01"}
DOCUMENTS = {
    "PassportBy": {"number": "MP0000001", "personalNumber": "3290260A001PB0"}
    | ISSUED
    | {"expiresAt": "2020-06-01"},
    "PassportKz": {"number": "N00000001", "iin": "901231398761", "expiresAt": "2199-06-01"}
    | ISSUED,
    "PassportCis": {"number": "AA0000001"} | ISSUED,
    "PassportForeign": {"number": "X0000001", "issuedBy": "Specimen Office"} | ISSUED,
    "Inn": {"number": "500100732259"},
    "Snils": {"number": "11223344595"},
    "BirthCertificateRu": {"series": "IV-АБ", "number": "000001", "issuedAt": "1960-03-10"},
    "MarriageCertificateRu": {"series": "I-АБ", "number": "000002", "recordNumber": "1"} | ISSUED,
    "ResidencePermitRu": {"series": "82", "number": "0000001"} | ISSUED,
    "PowerOfAttorney": {"number": "77/1-н", "expiresAt": "2199-06-01"} | ISSUED,
    "Custom": {"title": "Образец «Ё»", "number": "1", "extra": {"Note": "Specimen"}},
}
CHILD = {"relation": "Child", "firstName": "Проба"}


class Story:
    """`questions` are by stage, in the order in which they must be asked."""

    def __init__(self, stack):
        self._stack = stack
        self._reviewer = stack.staff("reviewer")
        self._lasting, self._aging, self._audited, self._resumed = [], [], [], []

    @property
    def questions(self):
        # Audited readings come after the audit trail's, or they would show in it.
        stored = self._lasting + self._aging + self._audited
        return {"stored": stored, "resumed": self._resumed, "re-encrypted": self._lasting}

    def tell(self):
        """Leaves only `web` running."""
        stack = self._stack
        stack.start("web", "worker", "identity", "relay", "clock")
        eventually(lambda: stack.sql("SELECT 1 FROM job"))
        stack.stop("clock")
        self._verified_household()
        stack.run("keys", "activate", "3")  # the rest is under another key
        self._applicant()
        self._reapplicant()
        self._supervised()
        self._withdrawn_through_care()
        self._represented()
        self._erased()
        self._stray_file()
        self._blocked()
        self._dead_letters()
        self._looked_after()
        self._waiting()

    def _verified_household(self):
        user = self._investor()
        succeeded(user.patch("/me/settings", {"locale": "en", "timezone": "Asia/Omsk"}))
        country = succeeded(user.get("/countries"))["items"][0]["id"]
        succeeded(user.patch(f"/persons/{user.self_id}", {"citizenshipCountryId": country}))
        ids = []
        for kind, fields in DOCUMENTS.items():
            new = {"type": kind, "fields": fields}
            new |= {"countryId": country} if kind in ("PassportCis", "PassportForeign") else {}
            ids.append(succeeded(user.post(f"/persons/{user.self_id}/documents", new))["id"])
        application = kyc.approved(kyc.submitted(user, *ids, number="000001"), self._reviewer)
        slot = Slot(user, user.add_person(birthDate=BORN)["id"])
        upload_scan(*slot.address, name="Паспорт, стр. 2.pdf", content_type="application/pdf")
        succeeded(slot.remove(upload_scan(*slot.address, JPEG, content_type="image/jpeg")))
        stage_scan(*slot.address)
        refused(slot.attach(stage_scan(*slot.address, b"No picture")), 422, "SCAN_INVALID")

        contacts = {"email": "deals@example.com", "phone": "+79000000001", "address": "Образцово"}
        template = user.add_template(None, [application.passport_id, *ids], contacts=contacts)
        old = user.add_template(slot.person_id)
        succeeded(user.post(f"/requisite-templates/{old['id']}/archive"))
        key = {"Idempotency-Key": "specimen"}
        child = succeeded(user.post("/persons", CHILD, headers=key))
        succeeded(user.post(f"/persons/{child['id']}/archive"))
        succeeded(self._stack.crm().snapshot(user.id, template["id"], headers=key))

        self._read_account(user, "usageCount", "lastUsedAt")
        path = f"{INTERNAL}/requisite-templates/{template['id']}/snapshots"
        snapshot = _call("crm", "crm", path, "POST", {"ownerUserId": user.id})
        self._audited += [
            snapshot | {"headers": key},
            snapshot | {"varies": ["snapshotId", "issuedAt"]},
            _mine(user, "/persons", "POST", CHILD) | {"headers": key},
        ]

    def _applicant(self):
        """Rejected once, and in review again with the number of another account's passport."""
        user = self._investor(ContactsManagedBy="External", MiddleName=None)
        first = kyc.submitted(user, number="000001")
        problems = [{"documentId": first.passport_id, "field": "number"}]
        kyc.rejected(first, self._reviewer, comment="Размыто", problems=problems)
        draft = succeeded(user.post(kyc.REQUESTS, {"documentIds": [first.passport_id]}))
        path = f"{kyc.REQUESTS}/{draft['id']}"
        succeeded(user.post(f"{path}/submit"))
        succeeded(self._reviewer.post(f"{path}/take"))
        self._read_account(user)
        self._aging.append(
            _call("reviewer", self._reviewer.id, f"{ADMIN}{kyc.REQUESTS}?assignee=me")
        )
        snapshot = _call("reviewer", self._reviewer.id, f"{ADMIN}{path}/snapshot")
        self._audited.append(snapshot | {"varies": ["claimEndsAt"]})

    def _reapplicant(self):
        """One approval has replaced another, and a third request waits beside it."""
        user = self._investor()
        first = kyc.approved(kyc.submitted(user), self._reviewer)
        kyc.approved(kyc.applied_again(first, kyc.second_passport(user)), self._reviewer)
        kyc.applied_again(first)
        self._lasting += [_mine(user, "/verification"), _mine(user, kyc.REQUESTS)]

    def _supervised(self):
        """An approval that was annulled, and then a rejection for good."""
        user, supervisor = self._investor(), self._stack.staff("supervisor")
        first = kyc.taken(kyc.submitted(user), self._reviewer)
        succeeded(self._reviewer.post(f"{first.path}/approve", {"note": "Фото\nстарое"}))
        succeeded(supervisor.post(f"{first.path}/annul", {"note": "Ошибка"}))
        last = kyc.rejected(kyc.applied_again(first), self._reviewer, note="Повтор", isFinal=True)
        self._lasting += [_mine(user, "/verification"), _mine(user, "/me")]
        self._audited.append(_call("supervisor", supervisor.id, f"{ADMIN}{last.path}/snapshot"))

    def _withdrawn_through_care(self):
        user = self._investor()
        consent = f"/persons/{user.add_person()['id']}/consent"
        succeeded(self._stack.staff("admin").delete(f"/users/{user.id}{consent}"))
        self._lasting.append(_mine(user, "/persons"))

    def _represented(self):
        """A renamed wife with an attorney, and a relative who has withdrawn their consent."""
        user = self._investor()
        wife, attorney, other = (family.adult(user, birthDate=BORN) for _ in range(3))
        wife.change(lastName="Пробникова")
        succeeded(user.delete(f"{other.path}/consent"))
        other.template()
        power = attorney.add("PowerOfAttorney", **DOCUMENTS["PowerOfAttorney"])
        template = wife.template(representative=attorney.acting("Attorney", power))
        key = {"Idempotency-Key": "represented"}
        succeeded(self._stack.crm().snapshot(user.id, template, headers=key))
        self._read_account(user, "usageCount", "lastUsedAt")
        path = f"{INTERNAL}/requisite-templates/{template}/snapshots"
        snapshot = _call("crm", "crm", path, "POST", {"ownerUserId": user.id})
        self._audited += [
            snapshot | {"headers": key},
            snapshot | {"varies": ["snapshotId", "issuedAt"]},
        ]

    def _erased(self):
        user = self._investor()
        kyc.approved(kyc.submitted(user), self._reviewer)
        erase(self._stack, user.id, "--template", user.add_template()["id"])
        erase(self._stack, user.id, "--kyc", "keep")
        self._lasting.append(_mine(user, "/me") | {"varies": ["traceId", "title", "detail"]})
        self._aging.append({"export": user.id, "varies": ["exportedAt"]})

    def _stray_file(self):
        folder = self._stack.storage / "kept" / f"{uuid4()}_{uuid4()}.sealed"
        folder.mkdir()
        (folder / "specimen.original").write_bytes(b"Specimen")
        with services_of(self._stack) as services:
            run_job(JOBS["stray-scans"], services)

    def _blocked(self):
        user = self._stack.new_investor(UserType="Agent")
        self._stack.publish(user_blocked(user.id, 2))
        eventually(lambda: user.profile()["status"] == "Blocked")
        self._lasting.append(_mine(user, "/me"))

    def _dead_letters(self):
        """One is malformed. The other is sound, and the database refused it for a while."""
        stack, user, unknown = self._stack, self._stack.user(), str(uuid4())
        stack.sql(f"ALTER TABLE profile ADD CONSTRAINT refusal CHECK (id <> '{user.id}')")
        stack.publish(user_upserted(user.id, LastName="Повторов"))
        stack.publish_raw(unknown, json.dumps(user_upserted(unknown))[:-2].encode())
        eventually(lambda: stack.sql("SELECT count(*) FROM dead_letter") == [(2,)])
        stack.sql("ALTER TABLE profile DROP CONSTRAINT refusal")
        self._aging.append({"export": unknown, "varies": ["exportedAt"]})
        varies = ["createdAt", "updatedAt", "selfPersonId"]
        self._resumed.append(_mine(user, "/me") | {"varies": varies})

    def _looked_after(self):
        """A job's run, and a failure that an operator has seen."""
        stack, seen = self._stack, {"alert": "ProfileServerErrors", "subject": "uploadFile"}
        stack.run("remind", env={"PIN_OPERATOR": "specimen"})
        user = self._investor()
        _, person_id, document_id = Slot(user).address
        file = {"fileName": "scan", "size": len(JPEG)}
        upload = succeeded(user.post(f"{scans_path(person_id, document_id)}/uploads", file))
        (stack.storage / "kept").rename(stack.storage / "away")
        refused(send_bytes(upload, JPEG), 503, "STORAGE_UNAVAILABLE")
        (stack.storage / "away").rename(stack.storage / "kept")
        ops = stack.staff("ops")
        eventually(lambda: succeeded(ops.post(f"{OPS}/findings/acknowledge", seen))["count"])

    def _waiting(self):
        """An event that is not published, and a command that is parked."""
        stack, user = self._stack, self._investor()
        await_relay(stack)
        stack.stop("relay", "identity")
        spouse_id = user.add_person(birthDate=BORN)["id"]
        self._resumed.append({"topic": PERSONS_TOPIC, "key": spouse_id})
        stack.stop("worker")
        accepted = user.patch(f"/persons/{user.self_id}", {"firstName": "Ожидан"}, headers=ASYNC)
        with stack.redis.connect() as redis:
            redis.flushall()
        # So that it is due even on a machine whose clock is behind this one's.
        stack.sql("UPDATE command SET not_before = '2000-01-01' WHERE status = 'Pending'")
        command = _call("investor", user.id, accepted.headers["Location"])
        self._aging.append(command)
        self._resumed.append(command | {"varies": ["updatedAt"]})

    def _investor(self, **fields):
        user = self._stack.new_investor(**fields)
        succeeded(user.patch(f"/persons/{user.self_id}", {"birthDate": BORN}))
        return user

    def _read_account(self, user, *changed_by_reading):
        paths = ["/me", "/verification", "/persons?includeArchived=true"]
        for person in succeeded(user.get(paths[-1]))["items"]:
            documents = f"/persons/{person['id']}/documents"
            paths.append(documents)
            for document in succeeded(user.get(documents))["items"]:
                paths += [
                    f"{documents}/{document['id']}/scans/{s['fileId']}" for s in document["scans"]
                ]
        self._lasting += [_mine(user, path) for path in paths]
        templates = _mine(user, "/requisite-templates?includeArchived=true")
        self._lasting += [
            templates | {"varies": list(changed_by_reading)},
            _call("crm", "crm", f"{INTERNAL}/users/{user.id}/verification-status"),
        ]
        self._aging += [
            _mine(user, "/me/access-log"),
            _call("care", None, f"{ADMIN}/users/{user.id}/audit?limit=100"),
            {"export": user.id, "varies": ["exportedAt"]},
        ]
        self._audited.append(_call("care", None, f"{ADMIN}/users/{user.id}"))


def _call(role, caller, path, method="GET", body=None):
    return {"role": role, "caller": caller, "method": method, "path": path, "body": body} | {
        "headers": {}
    }


def _mine(user, path, method="GET", body=None):
    return _call("investor", user.id, SELF_SERVICE + path, method, body)
