"""All actors, and binding them to a broker."""

from functools import partial
from threading import Event
from typing import TypeVar

import dramatiq

from actors import document, person, profile, review, scan, template, verification
from actors.jobs import (
    audit_verify,
    kyc_retention,
    old_decisions,
    old_scans,
    prune,
    reencrypt,
    reminder,
    scan_cleanup,
    stray_scans,
)
from actors.kit.command import CommandRunner
from actors.kit.declare import CommandActor, Job
from actors.kit.job import run_if_due
from infra.queue import JOBS_QUEUE, Broker
from infra.services import Services

T = TypeVar("T")

_FEATURES = (
    profile,
    person,
    document,
    scan,
    template,
    verification,
    review,
    scan_cleanup,
    stray_scans,
    old_scans,
    old_decisions,
    reminder,
    reencrypt,
    prune,
    audit_verify,
    kyc_retention,
)


def _declared(kind: type[T]) -> list[T]:
    return [
        each for module in _FEATURES for each in vars(module).values() if isinstance(each, kind)
    ]


COMMAND_ACTORS = {actor.command.name: actor for actor in _declared(CommandActor)}
JOBS = {job.name: job for job in _declared(Job)}


def register(broker: Broker, queue: str, services: Services, stopping: Event) -> None:
    """Declare on `broker` the actors that serve `queue`."""
    declare = partial(dramatiq.actor, broker=broker, queue_name=queue)
    if queue == JOBS_QUEUE:
        for name, job in JOBS.items():
            declare(partial(run_if_due, job, services, stopping), actor_name=name)
    else:
        runner = CommandRunner(services, COMMAND_ACTORS)
        for name in COMMAND_ACTORS:
            declare(runner.deliver, actor_name=name)
