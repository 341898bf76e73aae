"""A job's schedule is a row, so a missed tick is made up and two clocks fire once."""

from datetime import datetime, timedelta
from typing import Self
from uuid import uuid4

from peewee import BigIntegerField, BooleanField, Case, Expression, TextField, UUIDField, fn

from contracts.access import Author
from contracts.errors import RecordNotFound
from contracts.kit.clock import now
from contracts.ops import JobView
from models.ops.job_run import JobRun
from models.orm.base import Column, Row
from models.privacy.audit import Audit

RESEND = timedelta(seconds=5)
LEASE = timedelta(seconds=15)


class JobRow(Row):
    class Meta:
        table_name = "job"

    name = TextField(primary_key=True)
    due_at = Column[datetime]()
    resend_at = Column[datetime | None](null=True)
    runner_id = UUIDField(null=True)
    leased_until = Column[datetime | None](null=True)
    started_at = Column[datetime | None](null=True)
    finished_at = Column[datetime | None](null=True)
    succeeded = BooleanField(null=True)
    done = BigIntegerField(default=0)
    total = BigIntegerField(default=0)

    @classmethod
    def declare(cls, name: str, first_due: datetime) -> None:
        cls.insert(name=name, due_at=first_due).on_conflict_ignore().execute()

    @classmethod
    def listed(cls) -> list[JobView]:
        runs = JobRun.by_job()
        return [
            JobView(
                name=job.name,
                is_running=job.leased_until is not None and job.leased_until > now(),
                done=job.done,
                total=job.total,
                last_started_at=job.started_at,
                last_finished_at=job.finished_at,
                succeeded=job.succeeded,
                next_run_at=job.due_at,
                runs=runs[job.name],
            )
            for job in cls.select().order_by(cls.name)
        ]

    @classmethod
    def ask_run(cls, author: Author, name: str) -> None:
        """A job that is running now will run once more: it may be past what has changed."""
        due_at = Case(None, [(cls._is_free(), fn.LEAST(cls.due_at, fn.now()))], fn.now())
        if not cls.update(due_at=due_at).where(cls.name == name).execute():
            raise RecordNotFound
        Audit.add("runJob", author, None, fields=[name])

    @classmethod
    def make_due_unless_failed(cls, name: str) -> None:
        """A failed job waits out its pause, or one bad record would keep it running for ever."""
        has_not_failed = cls.succeeded.is_null() | cls.succeeded
        cls.update(due_at=fn.now()).where(
            cls.name == name, cls.due_at > fn.now(), has_not_failed
        ).execute()

    @classmethod
    def note_success(cls, name: str) -> None:
        """Of a run from a shell, which leaves the schedule alone."""
        cls.update(succeeded=True).where(cls.name == name, ~cls.succeeded).execute()

    @classmethod
    def claim_sending(cls) -> list[str]:
        """Name the jobs to send now. Each is named again later, until a worker has run it."""
        unsent = cls.resend_at.is_null() | (cls.resend_at <= fn.now())
        claim = cls.update(resend_at=fn.now() + RESEND).where(cls._is_runnable(), unsent)
        return [job.name for job in claim.returning(cls.name).execute()]

    @classmethod
    def claim_running(cls, name: str) -> Self | None:
        claim = cls.update(
            runner_id=uuid4(), leased_until=fn.now() + LEASE, started_at=fn.now(), done=0, total=0
        )
        claimed = claim.where(cls.name == name, cls._is_runnable()).returning(cls).execute()
        return next(iter(claimed), None)

    def renew(self, done: int, total: int) -> bool:
        """Return False if another runner has taken over."""
        return self._update_own(leased_until=fn.now() + LEASE, done=done, total=total)

    def hand_back(self) -> None:
        self._update_own(runner_id=None, leased_until=None, resend_at=None)

    def finish(self, next_due: datetime, *, succeeded: bool) -> None:
        asked_again = JobRow.due_at > JobRow.started_at
        self._update_own(
            due_at=Case(None, [(asked_again, JobRow.due_at)], next_due),
            runner_id=None,
            leased_until=None,
            resend_at=None,
            finished_at=fn.now(),
            succeeded=succeeded,
        )

    def _update_own(self, **values: object) -> bool:
        query = JobRow.update(**values).where(
            JobRow.name == self.name, JobRow.runner_id == self.runner_id
        )
        return bool(query.execute())

    @classmethod
    def _is_runnable(cls) -> object:
        return (cls.due_at <= fn.now()) & cls._is_free()

    @classmethod
    def _is_free(cls) -> Expression:
        return cls.leased_until.is_null() | (cls.leased_until <= fn.now())
