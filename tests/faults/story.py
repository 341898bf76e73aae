"""One client walks an account of its own through scans, KYC, consent and an erasure.

As in the workload, each refusal holds for good, so a late copy of a request cannot rightly succeed.
"""

from contextlib import suppress
from enum import StrEnum
from urllib.parse import urlsplit
from uuid import uuid4

from tests.faults.caller import Request
from tests.faults.diary import Derailed, Diary, digest
from tests.faults.history import Action, Sight, Story
from tests.faults.workload import PERSONS, TEMPLATES, custom_document
from tests.support.clients import (
    ADMIN,
    BIRTH_DATE,
    CONSENT,
    INTERNAL,
    SELF_SERVICE,
    passport_fields,
)
from tests.support.kyc import REQUESTS
from tests.support.rotation import key_file
from tests.support.scans import PNG

CLEAR_MARK = b"a specimen in the clear"
DECISIONS = {
    Action.APPROVE: ("approve", {}),
    Action.REJECT: ("reject", {"rejectionCode": "DocumentUnreadable"}),
}


class Plot(StrEnum):
    OUTDATED = "rejected, approved, and outdated by an edit"
    PERSON_ERASED = "approved, and the relative is erased"
    ACCOUNT_ERASED = "approved, and the account is erased"


PLOTS = tuple(Plot)


class Teller:
    def __init__(self, stack, random, pause):
        self.account = str(uuid4())
        self.has_data = True
        self._keys = key_file(stack)
        self._random = random
        self._diary = Diary(self.account, random, pause)
        self._owner = stack.identity.token("investor", self.account)
        self._reviewer, self._care = (
            stack.identity.token(role, uuid4()) for role in ("reviewer", "admin")
        )
        self._crm = stack.identity.token("crm")
        self._self_id = None
        self._is_erased = False
        # By person.
        self._digests, self._scans, self._links, self._snapshots = {}, {}, {}, {}

    @property
    def story(self):
        return Story(self.account, self._self_id, tuple(self._diary.steps), self._digests)

    def tell(self, caller, plot):
        self._diary.caller = caller
        me = caller.await_body(self._owner, f"{SELF_SERVICE}/me", bool)
        self._self_id = me.get("selfPersonId")
        with suppress(Derailed):
            self._get_verified(is_rejected_first=plot is Plot.OUTDATED)
            relative = self._add_relative(has_scan=plot is Plot.PERSON_ERASED)
            self._withdraw(relative, by_care=plot is Plot.PERSON_ERASED)
            if plot is Plot.OUTDATED:
                self._edit_self({"lastName": "Другая"})
            else:
                self._erase(relative if plot is Plot.PERSON_ERASED else None)
            self._look_at_everything()

    def look_back(self, caller):
        """Once everything has healed, and the old keys are gone."""
        self._diary.caller = caller
        self._look_at_everything()
        if not self._is_erased:
            with suppress(Derailed):
                self._add_document(self._self_id, custom_document("Last"), is_last=True)

    # Scans

    def _add_document(self, person, body, **facts):
        path = f"{PERSONS}/{person}/documents"
        return self._own(Action.ADD_DOCUMENT, "POST", path, body, person=person, **facts)["id"]

    def _add_scan(self, person, document):
        path = f"{PERSONS}/{person}/documents/{document}/scans"
        content = PNG + CLEAR_MARK + self._random.randbytes(self._random.randrange(200_000))
        while not (file_id := self._upload(path, content)):
            pass
        self._own(Action.ATTACH, "POST", path, {"fileId": file_id})
        self._digests[person], self._scans[person] = digest(content), f"{path}/{file_id}"
        self._download(person)

    def _upload(self, path, content):
        """None if the link's key was retired meanwhile, which ends the link."""
        file = {"fileName": "scan.png", "size": len(content)}
        link = self._own(Action.CREATE_UPLOAD, "POST", f"{path}/uploads", file)
        try:
            self._diary.do(None, Action.UPLOAD, "PUT", urlsplit(link["url"]).path, content)
        except Derailed:
            if not self._has_ended(link["url"], self._diary.steps[-1].attempts[-1].status):
                raise
            self._diary.steps.pop()
            return None
        return link["fileId"]

    def _download(self, person):
        read = self._diary.caller.read
        answer = read(self._owner, Request("GET", self._scans[person]))
        if answer and answer.status_code == 200:
            link = self._links[person] = urlsplit(answer.json()["url"]).path
            answer = read(None, Request("GET", link))
            if answer and self._has_ended(link, answer.status_code):
                return self._download(person)
        return self._diary.saw(Sight.SCAN, person, answer)

    def _has_ended(self, link, status):
        version = int(link.rpartition("/")[2].partition(".")[0])
        return status == 403 and version not in self._keys.read().keys

    # KYC

    def _get_verified(self, is_rejected_first):
        self._edit_self({"birthDate": BIRTH_DATE})
        body = {"type": "PassportRu", "fields": passport_fields()}
        passport = self._add_document(self._self_id, body)
        self._add_scan(self._self_id, passport)
        if is_rejected_first:
            self._apply(passport, Action.REJECT, Action.APPROVE)
        self._apply(passport, Action.APPROVE, Action.REJECT)

    def _apply(self, passport, decision, too_late):
        body = {"documentIds": [passport]}
        request = self._own(Action.DRAFT, "POST", SELF_SERVICE + REQUESTS, body)["id"]
        path = f"{REQUESTS}/{request}"
        self._own(Action.SUBMIT, "POST", f"{SELF_SERVICE}{path}/submit", target=request)
        self._diary.do(self._reviewer, Action.TAKE, "POST", f"{ADMIN}{path}/take", target=request)
        self._look_at_status()
        # The second is sent while the first may still be parked.
        refused = {"must_be_refused": True, "fair_refusals": {"PROFILE_VERIFICATION_INVALID_STATE"}}
        for action, facts in (decision, {"parked": 0.5}), (too_late, refused):
            verb, body = DECISIONS[action]
            url = f"{ADMIN}{path}/{verb}"
            self._diary.send(self._reviewer, action, "POST", url, body, target=request, **facts)
        self._diary.settle()
        self._look_at_status()

    def _edit_self(self, changes):
        path = f"{PERSONS}/{self._self_id}"
        self._own(Action.UPDATE_PERSON, "PATCH", path, changes, target=self._self_id)

    def _look_at_status(self):
        request = Request("GET", f"{INTERNAL}/users/{self.account}/verification-status")
        self._diary.look(Sight.STATUS, None, self._crm, request)

    # Consent

    def _add_relative(self, has_scan):
        body = {"relation": "Spouse", "lastName": "Образцова", "birthDate": BIRTH_DATE}
        person = self._own(Action.CREATE_PERSON, "POST", PERSONS, body)["id"]
        if has_scan:
            self._add_scan(person, self._add_document(person, custom_document("Specimen")))
        self._own(
            Action.GIVE_CONSENT, "POST", f"{PERSONS}/{person}/consent", CONSENT, target=person
        )
        body = {"name": "Specimen", "personId": person}
        template = self._own(Action.CREATE_TEMPLATE, "POST", TEMPLATES, body)["id"]
        snapshot = "POST", f"{INTERNAL}/requisite-templates/{template}/snapshots"
        body = {"ownerUserId": self.account}
        self._diary.do(self._crm, Action.SNAPSHOT, *snapshot, body, target=template)
        repeat = {"Idempotency-Key": self._diary.steps[-1].mark}
        self._snapshots[person] = Request(*snapshot, body), Request(*snapshot, body, repeat)
        return person

    def _withdraw(self, person, by_care):
        token, action, path = self._owner, Action.WITHDRAW_CONSENT, PERSONS
        if by_care:
            token, action = self._care, Action.RECORD_WITHDRAWAL
            path = f"{ADMIN}/users/{self.account}/persons"
        path = f"{path}/{person}/consent"
        self._diary.send(token, action, "DELETE", path, parked=0.5, target=person)
        self._ask_for_snapshots(person)
        self._diary.settle()

    def _ask_for_snapshots(self, person):
        for request in self._snapshots[person]:
            self._diary.look(Sight.SNAPSHOT, person, self._crm, request)

    # Erasure

    def _erase(self, person):
        body = {"reason": "Request 17", "kyc": self._random.choice(["keep", "erase"])}
        body |= {"personId": person} if person else {}
        path = f"{ADMIN}/users/{self.account}/erasures"
        link = self._links.get(holder := person or self._self_id)
        self._diary.do(self._care, Action.ERASE, "POST", path, body, person=person)
        self._is_erased = not person
        self.has_data = bool(person) or body["kyc"] == "keep"
        if link:
            self._diary.look(Sight.SCAN, holder, None, Request("GET", link))

    def _look_at_everything(self):
        self._look_at_status()
        for person in (self._self_id, *self._snapshots):
            request = Request("GET", f"{PERSONS}/{person}")
            self._diary.look(Sight.PERSON, person, self._owner, request)
        for person in self._scans:
            self._download(person)
        for person in self._snapshots:
            self._ask_for_snapshots(person)

    def _own(self, *step, **facts):
        return self._diary.do(self._owner, *step, **facts)
