"""The promises about scans, KYC, consent and erasure, held against one story at a time."""

from collections import Counter
from dataclasses import dataclass, field

from tests.faults.checker import (
    Breach,
    Finding,
    answers,
    audit,
    by_mark,
    first,
    grouped,
    once,
    order,
)
from tests.faults.history import Action, Sight, Write

# What each makes of the request, and of the profile.
STATUSES = {
    Action.SUBMIT: ("Submitted", "Pending"),
    Action.APPROVE: ("Approved", "Verified"),
    Action.REJECT: ("Rejected", "Rejected"),
}
DECISIONS = (Action.APPROVE, Action.REJECT)
GONE = (403, 404, 410)  # a link's key may have been retired too


def check_story(story):
    found = [each for check in (answers, audit, order) for each in check(story.writes, story)]
    due = _Due(story)
    for step in story.steps:
        if isinstance(step, Write):
            due.follow(step)
        else:
            found += _sighting(step, due)
    found += [*_requests(story, due), *_persons(story, due), *_erasures(story)]
    return [Finding(breach, f"in the story of {story.account}, {text}") for breach, text in found]


@dataclass
class _Due:
    """What the answers so far oblige the service to. None in `erased` is the whole account."""

    story: object
    status: str = "NotVerified"
    events: list[tuple[str, str]] = field(default_factory=list)
    withdrawn: set[str] = field(default_factory=set)
    erased: set[str | None] = field(default_factory=set)

    def follow(self, write):
        if write.action.withdraws and not write.is_refused:  # a 202 is enough
            self.withdrawn.add(write.target)
        if not write.success:
            return
        if write.action in STATUSES:
            of_request, self.status = STATUSES[write.action]
            self.events.append((write.target, of_request))
        if write.action is Action.ERASE:
            self.erased.add(write.person)
        is_edit = write.action is Action.UPDATE_PERSON and write.target == self.story.self_id
        if self.status == "Verified" and (is_edit or None in self.erased):
            self.status = "Outdated"
            self.events.append((self.events[-1][0], "Outdated"))

    def is_erased(self, person):
        return bool(self.erased & {None, person})


def _sighting(seen, due):
    is_served, told = seen.status == 200, f"{seen.status} {seen.shows or ''}".strip()
    if due.is_erased(seen.person):
        if seen.status not in GONE:
            breach = Breach.EXPOSED if is_served else Breach.UNEXPECTED
            yield breach, f"the {seen.sight} of an erased subject was {told}"
    elif seen.sight is Sight.SNAPSHOT and seen.person in due.withdrawn:
        if seen.shows != "PROFILE_CONSENT_WITHDRAWN":
            breach = Breach.EXPOSED if is_served else Breach.UNEXPECTED
            yield breach, f"a snapshot after the withdrawal was {told}"
    elif not is_served:
        yield Breach.LOST, f"the {seen.sight} was {told}"
    elif seen.sight is Sight.STATUS and seen.shows != due.status:
        breach = Breach.EXPOSED if seen.shows == "Verified" else Breach.LOST
        yield breach, f"the status was {seen.shows} in place of {due.status}"
    elif seen.sight is Sight.SCAN and seen.shows != due.story.digests[seen.person]:
        yield Breach.LOST, f"the scan of {seen.person} came with other bytes"


def _requests(story, due):
    decided = (w.target for w in story.writes if w.success and w.action in DECISIONS)
    for request, times in Counter(decided).items():
        if times > 1:
            yield Breach.DOUBLED, f"request {request} was decided {times} times"
    came = [(event.record, event.status) for event in first(story.request_events)]
    for event in Counter(due.events) - Counter(came):
        yield Breach.LOST, f"{event} was never delivered"
    for event in Counter(came) - Counter(due.events):
        yield Breach.DOUBLED if event in due.events else Breach.UNEXPECTED, f"{event} is one more"
    if came != due.events and Counter(came) == Counter(due.events):
        yield Breach.OUT_OF_ORDER, f"the requests were first delivered as {came}"
    yield from _rising(story.request_events)


def _persons(story, due):
    found = by_mark(story.writes, first(story.person_events))
    for write in (write for write in story.writes if write.action.publishes):
        yield from once(write, len(found[write.mark]), "the topic")
    for person, events in grouped(first(story.person_events), lambda each: each.record).items():
        last = max(events, key=lambda event: event.version)
        if due.is_erased(person) and last.status != "Archived":
            yield Breach.LOST, f"{person} is erased, and was last published as {last.status}"
    yield from _rising(story.person_events)


def _rising(deliveries):
    for record, events in grouped(first(deliveries), lambda each: each.record).items():
        if (versions := [event.version for event in events]) != sorted(versions):
            yield Breach.OUT_OF_ORDER, f"{record} was first delivered as {versions}"


def _erasures(story):
    done = {w.success.record for w in story.writes if w.success and w.action is Action.ERASE}
    published = {event.record for event in story.erasure_events}
    for what, present in ("event", published), ("certificate", story.certificates):
        for erasure in done.difference(present):
            yield Breach.LOST, f"erasure {erasure} has no {what}"
    for erasure in published - done:
        yield Breach.DOUBLED if done else Breach.UNEXPECTED, f"nobody was told of erasure {erasure}"
