"""Declaring actors. Nothing here needs a broker: `actors.registry` binds them to one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from cronsim import CronSim

from contracts.kit.clock import PLATFORM_ZONE, now
from contracts.kit.command import Command, P, R
from contracts.ops import JobRunView
from infra.services import Services
from models.account import Account

A = TypeVar("A")


@dataclass(frozen=True)
class CommandActor:
    command: Command[Any, Any]
    ask: Callable[[Any, Services, UUID], object]
    handle: Callable[[Any, Account, Any], Any]


def command_actor(
    command: Command[P, R],
) -> Callable[[Callable[[P, Account], R]], CommandActor]:
    """The function runs in one transaction, under the account lock, past the command's guard."""
    return lambda handle: CommandActor(
        command, lambda *_: None, lambda payload, account, _: handle(payload, account)
    )


def asking_actor(
    command: Command[P, R], ask: Callable[[P, Services, UUID], A]
) -> Callable[[Callable[[P, Account, A], R]], CommandActor]:
    """A command actor that needs a neighbour's answer.

    `ask` gets the account's id and runs before the lock is taken, maybe more than once.
    """
    return lambda handle: CommandActor(command, ask, handle)


@dataclass(frozen=True)
class Progress:
    """`made` counts what it has produced, where that is not one thing for each record."""

    done: int
    total: int
    failed: int = 0
    made: int = 0

    def ended(self, began: datetime, error: str | None, operator: str | None = None) -> JobRunView:
        figures = self.done, self.made, self.failed
        return JobRunView(began, now(), not (self.failed or error), *figures, error, operator)


@dataclass(frozen=True)
class Job:
    name: str
    schedule: str
    run: Callable[[Services], Iterator[Progress]]
    is_wanted: Callable[[Services], bool] | None

    def next_due(self) -> datetime:
        return next(CronSim(self.schedule, now().astimezone(PLATFORM_ZONE)))


def job(
    name: str, schedule: str, *, also_when: Callable[[Services], bool] | None = None
) -> Callable[[Callable[[Services], Iterator[Progress]]], Job]:
    """The function yields every few seconds at most, and may be cut off at any yield.

    It must be safe to repeat and to run twice at once. `schedule` is cron, in platform time.
    """
    return lambda run: Job(name, schedule, run, also_when)
