"""Compares the clients' history with the API, the audit trail and the topic.

Every request has a trace id of its own, which reaches its audit record and its event. The
workload provokes only refusals that hold for good, so a late copy of a refused write cannot
rightly succeed, and each write has exactly one true outcome.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from models.orm.base import VERSIONS_IN_EPOCH
from tests.faults.history import Action


class Breach(StrEnum):
    LOST = "lost"
    DOUBLED = "doubled"
    REFUSAL_APPLIED = "refused but applied"
    OUT_OF_ORDER = "out of order"
    EXPOSED = "wrongly served"
    STALLED = "stalled"
    UNEXPECTED = "unexpected"


@dataclass(frozen=True)
class Finding:
    breach: Breach
    detail: str

    def __str__(self):
        return f"{self.breach}: {self.detail}"


def check(history, observed):
    """Every way in which `observed` contradicts the writes in `history`."""
    checks = (answers, audit, order, _records, _counts, _events, _deliveries, _leftovers)
    return [Finding(*found) for each in checks for found in each(history, observed)]


def answers(history, _):
    for write in history:
        if write.is_last and not write.success:
            yield Breach.STALLED, f"{write} was not taken, though everything had healed"
        elif any(attempt.status == 202 and not attempt.outcome for attempt in write.attempts):
            yield Breach.LOST, f"{write} was answered 202 and reached no outcome"
        elif not write.outcomes:
            yield Breach.UNEXPECTED, f"{write} never got an answer"
        if len({outcome for outcome in write.outcomes if outcome.is_success}) > 1:
            yield Breach.DOUBLED, f"{write} succeeded in two different ways"
        if any(attempt.status == 500 for attempt in write.attempts):
            yield Breach.UNEXPECTED, f"{write} was answered 500"
        if write.success and write.must_be_refused:
            yield Breach.UNEXPECTED, f"{write} breaks a rule, and succeeded"
        for refusal in (outcome for outcome in write.outcomes if not outcome.is_success):
            if write.success:
                yield Breach.REFUSAL_APPLIED, f"{write} got both {refusal.code} and a success"
            elif refusal.code not in write.fair_refusals:
                yield Breach.UNEXPECTED, f"{write} was refused with {refusal.code}"


def audit(history, observed):
    found = by_mark(history, observed.audit)
    for write in (write for write in history if write.action is not Action.UPLOAD):
        records = found[write.mark]
        # Each repeat of a snapshot is audited, under the first one's id.
        is_snapshot = write.action is Action.SNAPSHOT
        times = len({each.record_ids[0] for each in records}) if is_snapshot else len(records)
        yield from once(write, times, "the audit trail")
    for record in found[None]:
        yield Breach.UNEXPECTED, f"nobody asked for the audit record of trace {record.trace}"


def order(history, observed):
    """A command that was answered, if only with 202, comes before any that was sent later."""
    answered_first = {}  # by account, of the commands that took effect after the one in hand
    for write in reversed(_as_applied(history, observed)):
        if not write.action.is_command:
            continue
        other = answered_first.setdefault(write.account, write)
        if _answered_at(other) < write.attempts[0].sent_at:
            yield Breach.OUT_OF_ORDER, f"{write} overtook {other.mark}"
        answered_first[write.account] = min(other, write, key=_answered_at)


def _records(history, observed):
    shown = {record.id: record for record in observed.records}
    marked = {write.mark: write for write in history}
    done = grouped((write for write in history if write.success), lambda write: write.record)
    labelling = (each for each in _as_applied(history, observed) if each.action.labels)
    last = {write.record: write for write in labelling if write.success}
    for record_id in done.keys() - shown.keys():
        yield Breach.LOST, f"the API has no record for {done[record_id][0]}"
    for record in observed.records:
        author = marked.get(record.label)
        if author and author.is_refused:
            yield Breach.REFUSAL_APPLIED, f"the API shows {author}"
        elif record.id not in done:
            breach = Breach.DOUBLED if author and author.success else Breach.UNEXPECTED
            yield breach, f"nobody was told of {record.kind} {record.id}, made by {author}"
        elif last.get(record.id, author) is not author:
            yield Breach.LOST, f"the API shows {record.label} in place of {last[record.id]}"
        was_archived = any(write.action.archives for write in done.get(record.id, ()))
        if was_archived != (record.status == "Archived"):
            breach = Breach.LOST if was_archived else Breach.REFUSAL_APPLIED
            yield breach, f"{record.kind} {record.id} is {record.status}"


def _counts(history, observed):
    done = [write for write in history if write.success]
    changes = Counter(write.aggregate for write in done)
    known = defaultdict(set)
    for write in (write for write in done if write.success.version):
        known[write.aggregate].add(write.success.version)
    for event in observed.deliveries:
        known[event.record].add(event.version)
    usages = Counter(write.target for write in done if write.action is Action.SNAPSHOT)
    for record in observed.records:
        for name, shown, told in (
            ("versions", _versions_made(record.version, known[record.id]), changes[record.id]),
            ("uses", record.usage_count, usages[record.id]),
        ):
            if shown not in (None, told):
                breach = Breach.LOST if shown < told else Breach.DOUBLED
                yield breach, f"{record.kind} {record.id} has {shown} {name} after {told} writes"


def _versions_made(version, known):
    """Only within an epoch do versions count. Of earlier epochs, there are those that are known."""
    if version is None or version < VERSIONS_IN_EPOCH:
        return version
    floor = version - version % VERSIONS_IN_EPOCH
    return sum(each < floor for each in known) + version - floor + 1


def _events(history, observed):
    found = by_mark(history, first(observed.deliveries))
    for write in (write for write in history if write.action.publishes):
        events = found[write.mark]
        yield from once(write, len(events), "the topic")
        if write.success and len(events) == 1:
            (event,) = events
            told = (write.aggregate, write.success.version or event.version)
            if (event.record, event.version) != told:
                yield Breach.UNEXPECTED, f"{write} was told {told} and published {event}"
    for event in found[None]:
        yield Breach.UNEXPECTED, f"nobody asked for {event}"


def _deliveries(_, observed):
    copies = grouped(observed.deliveries, lambda each: (each.record, each.version))
    for (person, version), same in copies.items():
        if len(set(same)) > 1:
            yield Breach.DOUBLED, f"version {version} of {person} came as different messages"
    for message_id, same in grouped(observed.deliveries, lambda each: each.message_id).items():
        if len({(each.record, each.version) for each in same}) > 1:
            yield Breach.UNEXPECTED, f"different events share MessageId {message_id}"
    streams = grouped((same[0] for same in copies.values()), lambda each: each.record)
    for person in (record for record in observed.records if record.kind == "person"):
        yield from _stream(person, streams[person.id])


def _stream(person, events):
    versions = [event.version for event in events]
    # After a failover, a record's next version is the first of the new epoch.
    gaps = (b > a + 1 and b % VERSIONS_IN_EPOCH for a, b in pairwise([0, *sorted(versions)]))
    if any(gaps) or not {1, person.version} <= set(versions):
        yield Breach.LOST, f"{person.id} has version {person.version}, and only {versions} came"
    if versions != sorted(versions):
        yield Breach.OUT_OF_ORDER, f"{person.id} was first delivered as {versions}"
    now = (person.status, person.documents_count)
    for event in (event for event in events if event.version >= person.version):
        if (event.version, event.status, event.documents_count) != (person.version, *now):
            yield Breach.UNEXPECTED, f"{event} disagrees with {person}"


def _leftovers(_, observed):
    for kind, count in observed.backlog.items():
        if count:
            yield Breach.STALLED, f"{count} {kind} are left"
    for damage in observed.damage:
        yield Breach.LOST, damage
    for name in observed.clear_files:
        yield Breach.EXPOSED, f"storage holds {name} in the clear"


def once(write, times, place):
    if write.success and times == 0:
        yield Breach.LOST, f"{write} is not in {place}"
    if write.is_refused and times > 0:
        yield Breach.REFUSAL_APPLIED, f"{write} is in {place}"
    if times > 1:
        yield Breach.DOUBLED, f"{write} is in {place} {times} times"


def first(deliveries):
    return list(dict.fromkeys(deliveries))


def _as_applied(history, observed):
    writes = _by_trace(history)
    return [writes[record.trace] for record in observed.audit if record.trace in writes]


def _answered_at(write):
    answers = (attempt.ended_at for attempt in write.attempts if attempt.is_conclusive)
    return min(answers, default=float("inf"))


def _by_trace(history):
    return {attempt.trace: write for write in history for attempt in write.attempts}


def by_mark(history, traced):
    """Groups things by the write that caused them. Under None are those that none did."""
    marks = {trace: write.mark for trace, write in _by_trace(history).items()}
    return grouped(traced, lambda each: marks.get(each.trace))


def grouped(things, key):
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups
