"""Once everything has healed: wait for the service to catch up, then read what it holds.

A wait that runs out is no error here. The checker says what is missing.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

from contracts.kit.trace import trace_id
from tests.faults.caller import Caller, Request
from tests.faults.history import Action, AuditRecord, Delivery, Observed, Record
from tests.faults.story import CLEAR_MARK
from tests.faults.workload import PERSONS, TEMPLATES
from tests.support.clients import ADMIN, SELF_SERVICE
from tests.support.kyc import VERIFICATION_TOPIC
from tests.support.restores import ERASURES_TOPIC
from tests.support.stack import PERSONS_TOPIC
from tests.support.waiting import eventually

CATCH_UP_SECONDS = 120
READERS = 6
WAITING = {
    "parked commands": "command WHERE status = 'Pending'",
    "unpublished events": "outbox WHERE published_at IS NULL",
    "dead letters": "dead_letter",
}
JPEG_MARK = b"\x00\x10JFIF\x00"  # a drawn page has it


class Observer:
    def __init__(self, stack, traffic, announcer):
        self._stack, self._traffic, self._announcer = stack, traffic, announcer
        self._care = stack.identity.token("admin")
        self._damage = []

    def settle(self):
        """The history with each 202 followed to its outcome, the stories, and what can be seen."""
        traffic, accounts = self._traffic, list(self._traffic.accounts.values())
        self._announcer.flush(CATCH_UP_SECONDS)
        self._each(self._await_profile, accounts)
        present = [account for account in accounts if account.self_id]
        # Before the last writes too, since a write runs its account's parked commands.
        backlog = self._drain("")
        self._each(traffic.write_last, present)
        self._each(lambda caller, teller: teller.look_back(caller), traffic.tellers)
        backlog |= self._drain(" after the last writes")
        history = self._each(self._followed, traffic.history)
        history += self._announcer.writes({each.id: each.self_id for each in accounts})

        topics = PERSONS_TOPIC, VERIFICATION_TOPIC, ERASURES_TOPIC
        events = [self._events(topic) for topic in topics]
        stories = self._each(self._aftermath, traffic.tellers)
        stories = [_with_events(story, *events) for story in stories]
        records = _joined(self._each(lambda *args: list(self._records(*args)), present))
        trails = _joined(self._each(lambda caller, each: self._audit(caller, each.id), present))
        audit = tuple(record for action, record in trails if action != "listAuditRecords")
        if (verified := self._stack.spawn("audit", "verify", check=False)).returncode:
            self._damage.append(f"`audit verify` failed: {verified.stderr}")
        deliveries = _joined(each for of_topic in events for each in of_topic.values())
        leftovers = backlog, tuple(self._damage), self._clear_files()
        return history, stories, Observed(records, audit, deliveries, *leftovers)

    def _each(self, read, things):
        """In order. Each reader takes a share, on connections of its own."""
        results = [None] * len(things)

        def share(number):
            with closing(Caller(self._stack, number, timeout=60)) as caller:
                results[number::READERS] = [read(caller, each) for each in things[number::READERS]]

        with ThreadPoolExecutor(READERS) as pool:
            list(pool.map(share, range(READERS)))
        return results

    def _drain(self, when):
        def waiting():
            count = "SELECT count(*) FROM {}".format
            return {name + when: self._stack.sql(count(WAITING[name]))[0][0] for name in WAITING}

        with suppress(AssertionError):
            eventually(lambda: not any(waiting().values()), CATCH_UP_SECONDS)
        return waiting()

    def _await_profile(self, caller, account):
        """After one wait in vain the run has failed, and thousands more would take days."""
        name, path = self._announcer.last_names[account.id], f"{SELF_SERVICE}/me"
        me = caller.read(account.token, Request("GET", path))
        me = me.json() if me else {}
        if me.get("lastName") != name and not self._damage:
            me = caller.await_body(account.token, path, lambda me: me["lastName"] == name)
            if me.get("lastName") != name:
                self._damage.append(f"identity's last event did not reach {account.id}")
        account.self_id = me.get("selfPersonId")

    def _followed(self, caller, write):
        token = self._traffic.accounts[write.account].token
        attempts = (
            caller.follow(token, each, wait=False)[0] if each.status == 202 else each
            for each in write.attempts
        )
        return replace(write, attempts=tuple(attempts))

    def _records(self, caller, account):
        persons = f"{PERSONS}?includeArchived=true&include=documents"
        for person in self._get(caller, account.token, persons)["items"]:
            counts = {"version": person["version"], "documents_count": person["documentsCount"]}
            yield Record(person["id"], "person", person["lastName"], person["status"], **counts)
            for document in person["documents"]:
                yield Record(document["id"], "document", document["title"], document["status"])
        for each in self._get(caller, account.token, f"{TEMPLATES}?includeArchived=true")["items"]:
            counts = {"version": each["version"], "usage_count": each["usageCount"]}
            yield Record(each["id"], "template", each["name"], each["status"], **counts)

    def _audit(self, caller, account_id):
        """Each record with its action, oldest first."""
        path, newest_first, cursor = f"{ADMIN}/users/{account_id}/audit?limit=200", [], ""
        while cursor is not None:
            page = self._get(caller, self._care, path + (cursor and f"&cursor={cursor}"))
            newest_first += page["items"]
            cursor = page.get("nextCursor")
        return [
            (each["action"], AuditRecord(each["traceId"], tuple(each["recordIds"])))
            for each in reversed(newest_first)
        ]

    def _aftermath(self, caller, teller):
        story = teller.story
        user, sent = f"{ADMIN}/users/{story.account}", set(Action) - {Action.SYNC_USER}
        audit = (record for action, record in self._audit(caller, story.account) if action in sent)
        certificates = []
        for erasure in self._get(caller, self._care, f"{user}/erasures")["items"]:
            path = f"{user}/erasures/{erasure['id']}/certificate"
            if certificate := self._get(caller, self._care, path).get("erasure"):
                certificates.append(certificate["erasureId"])
        if teller.has_data:  # an export opens it all, and is refused if anything is damaged
            self._open(caller, self._care, Request("POST", f"{user}/exports", {}))
        return replace(story, audit=tuple(audit), certificates=tuple(certificates))

    def _events(self, topic):
        by_owner = defaultdict(list)
        for message in self._stack.read(topic):
            payload = (event := message.event)["Payload"]
            assert message.key == payload["Id" if topic == PERSONS_TOPIC else "OwnerUserId"]
            trace = trace_id(message.headers["traceparent"].decode())
            state = payload.get("Version", 0), payload.get("Status", "Submitted")
            documents = payload.get("DocumentsCount", 0)
            delivery = Delivery(event["MessageId"], trace, payload["Id"], *state, documents)
            by_owner[payload["OwnerUserId"]].append(delivery)
        return by_owner

    def _clear_files(self):
        found = []
        for path in self._stack.storage.rglob("*"):
            with suppress(FileNotFoundError, IsADirectoryError):  # the clean-up may be at work
                if CLEAR_MARK in (content := path.read_bytes()) or JPEG_MARK in content:
                    found.append(str(path))
        return tuple(found)

    def _get(self, caller, token, path):
        answer = self._open(caller, token, Request("GET", path))
        return answer.json() if answer else {"items": []}

    def _open(self, caller, token, request):
        answer = caller.read(token, request)
        if answer and answer.status_code == 200:
            return answer
        self._damage.append(f"{request.url} does not open: {answer and answer.text}")
        return None


def _with_events(story, *by_owner):
    """They are taken out, so that what stays is for the shared accounts' writes to explain."""
    persons, requests, erasures = (tuple(each.pop(story.account, ())) for each in by_owner)
    return replace(story, person_events=persons, request_events=requests, erasure_events=erasures)


def _joined(lists):
    return tuple(item for each in lists for item in each)
