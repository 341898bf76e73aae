"""What an operator does. An action only marks rows: the responsible process does the work."""

import asyncio
from functools import partial
from uuid import UUID

from confluent_kafka import KafkaException

from contracts.access import Permission
from contracts.errors import KafkaUnavailable, RecordNotFound
from contracts.ops import Affected, FindingSchema, IdsSchema, JobRunSchema, ReplaySchema
from infra import topics
from infra.logs import log
from models.messaging import troubled
from models.messaging.dead_letter import DeadLetter
from models.messaging.outbox import Outbox
from models.ops.acknowledgement import Acknowledgement
from models.ops.job import JobRow
from models.ops.process import Process
from models.privacy.audit import Audit
from web.ops.verdict import what_has_happened
from web.paths import OPS
from web.pipeline.declare import action, committed, procedure
from web.pipeline.route import Call


def acknowledge_finding(call: Call, alert: str, subject: str | None) -> Affected:
    """Take a finding about the past out of the verdict, until it happens again. Audited."""
    for found in what_has_happened(Process.listed()):
        if (found.alert, found.subject) == (alert, subject or "") and found.last_at:
            Acknowledgement.give(call.author, *found.kind, found.last_at)
            return Affected(1)
    return Affected(0)  # it has ended meanwhile


def replay_dead_letters(call: Call, ids: list[UUID] | None) -> Affected:
    """Have dead letters applied again. Audited."""
    return Affected(len(DeadLetter.ask_replay(call.author, ids)))


def drop_dead_letters(call: Call, ids: list[UUID]) -> Affected:
    """Delete dead letters that can never be applied. Audited."""
    DeadLetter.discard(call.author, ids)
    return Affected(len(set(ids)))


def retry_held_events(call: Call) -> Affected:
    """Have the events that Kafka refused sent again now. Audited."""
    return Affected(Outbox.retry_held(call.author))


async def create_topics(call: Call) -> Affected:
    """Create those of our Kafka topics that are missing. Audited."""
    await call.runtime.writes.run(
        partial(committed, call, lambda _: Audit.add("createTopics", call.author, None))
    )
    try:
        found = await asyncio.to_thread(topics.create_topics, call.runtime.services.settings.kafka)
    except KafkaException as error:
        log.warning("topics not created", cause=error.args[0].str())
        raise KafkaUnavailable from None
    if refusals := [each.refusal for each in found if each.refusal]:
        log.warning("topics not created", cause=refusals[0])
        raise KafkaUnavailable
    return Affected(sum(each.is_new for each in found))


def cancel_commands(call: Call, ids: list[UUID]) -> Affected:
    """End parked commands as failed, with nothing applied. Finished ones are left. Audited."""
    return Affected(troubled.cancel(call.author, ids))


def dismiss_commands(call: Call, ids: list[UUID]) -> Affected:
    """Take failed commands off the console's list. Audited."""
    count = troubled.dismiss(call.author, ids)
    if count and not troubled.listed(troubled.HAS_FAILED, 1, 0):
        acknowledge_finding(call, "ProfileSetAside", "command")
    return Affected(count)


def run_job(call: Call, name: str) -> Affected:
    """Have a job run now. Audited."""
    JobRow.ask_run(call.author, name)
    return Affected(1)


_naming = partial(action, refuses=(RecordNotFound,))

ROUTES = (
    action(f"{OPS}/findings/acknowledge", acknowledge_finding, body=FindingSchema()),
    _naming(f"{OPS}/dead-letters/replay", replay_dead_letters, body=ReplaySchema()),
    _naming(f"{OPS}/dead-letters/drop", drop_dead_letters, body=IdsSchema()),
    action(f"{OPS}/held-events/retry", retry_held_events),
    procedure(
        "POST",
        f"{OPS}/topics/create",
        create_topics,
        needs=Permission.OPS,
        refuses=(KafkaUnavailable,),
        discloses=False,
    ),
    action(f"{OPS}/commands/cancel", cancel_commands, body=IdsSchema()),
    action(f"{OPS}/commands/dismiss", dismiss_commands, body=IdsSchema()),
    _naming(f"{OPS}/jobs/run", run_job, body=JobRunSchema()),
)
