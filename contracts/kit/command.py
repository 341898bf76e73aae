"""How a write is declared once, travels from `web` to an actor, and is answered."""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from enum import StrEnum
from types import NoneType
from typing import Any, Generic, Self, TypeVar, get_args
from uuid import UUID, uuid4

import msgspec
from msgspec import UNSET, UnsetType

from contracts.access import Author, Guard, Permission, Role
from contracts.errors import Problem, Problems, Refusal
from contracts.fields.schema import Input
from contracts.kit.values import Value


class Lane(StrEnum):
    """A queue with threads of its own, so that a slow neighbour delays only those who need it."""

    COMMANDS = "commands"
    HANDBOOK = "commands.handbook"
    STORAGE = "commands.storage"


class Payload(Value):
    """What a command takes: the ids in its path and the clean values of its body."""

    @property
    def lane(self) -> Lane:
        return Lane.COMMANDS

    @property
    def also_needs(self) -> Permission | None:
        """A permission that these values need beyond the route's."""
        return None

    def over(self, stored: Any) -> Self:
        """Without the values behind `also_needs`, if the `stored` record has them already."""
        return self


# The type of a payload's `returned`: those of its command's `fixed` keys that came, as they came.
Returned = dict[str, Any] | UnsetType

P = TypeVar("P", bound=Payload)
R = TypeVar("R", bound=Value)


@dataclass(frozen=True)
class Command(Generic[P, R]):
    name: str
    summary: str
    takes: type[P]
    gives: type[R]
    body: Input | None = None
    creates: bool = False
    guard: Guard = Guard.INVESTOR
    # The refusals of its own rules. Those of its guard, path, body and headers go without saying.
    refuses: Problems = ()
    # Whether it must not pass an earlier attaching that waits for its file to be drawn.
    follows_scans: Callable[[P], bool] = lambda _: False
    # Keys of `gives` that a person may take for editable. They may come back, but not changed.
    fixed: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        """Refuse a body that could give what the payload cannot take."""
        taken = {each.name: each for each in msgspec.structs.fields(self.takes)}
        for name, given in self.body.load_fields.items() if self.body else ():
            if name not in taken:
                raise TypeError(f"{self.name}: the payload lacks the body's `{name}`")
            if taken[name].required and not given.required:
                raise TypeError(f"{self.name}: only the payload requires `{name}`")
            if given.allow_none and NoneType not in get_args(taken[name].type):
                raise TypeError(f"{self.name}: only the body lets `{name}` be null")
        if bool(self.fixed) != ("returned" in taken):
            raise TypeError(f"{self.name}: `fixed` and the payload's `returned` need each other")

    @property
    def path_fields(self) -> set[str]:
        """What the payload takes and the body does not give."""
        given = {"returned", *(self.body.load_fields if self.body else ())}
        return set(self.takes.__struct_fields__) - given


class NotReady(Exception):
    """The command needs the result of slow work. `work` is that work, if this process does it."""

    def __init__(self, work: Future[None] | None = None) -> None:
        super().__init__()
        self.work = work


class Invocation(Value):
    """One request to run a command."""

    id: UUID
    name: str
    account_id: UUID
    author: Author
    payload: str
    idempotency_key: bytes | None

    @classmethod
    def new(
        cls, name: str, payload: Value, account_id: UUID, author: Author, key: str | None
    ) -> Self:
        text = msgspec.json.encode(payload, order="deterministic").decode()
        # Each caller has its own keys. This hash is stored only encrypted, or hashed under a key.
        hashed = _hash(author.role is Role.SERVICE, author.id, key) if key else None
        return cls(uuid4(), name, account_id, author, text, hashed)

    @property
    def digest(self) -> bytes:
        """Equal for two sendings of the same request."""
        return _hash(self.name, self.account_id, self.payload)


class Outcome(Value):
    """A command's final answer: a resource as JSON, or a refusal."""

    status: int
    body: str = "null"
    version: int | None = None
    refusal: Refusal | None = None
    is_replay: bool | UnsetType = UNSET  # only ever on its way to a repeat, so never stored

    @classmethod
    def of(cls, result: Value, status: int = 200) -> Self:
        version = getattr(result, "version", None) or getattr(result, "person_version", None)
        return cls(status, msgspec.json.encode(result).decode(), version)

    @classmethod
    def refused(cls, problem: Problem) -> Self:
        return cls(problem.status, refusal=problem.refusal())


class Delivery(Value):
    """What goes through Redis, encrypted. Past `deadline`, only a parked invocation may run."""

    deadline: float
    reply_to: str
    reply_key: bytes
    invocation: Invocation = msgspec.field(name="order")
    migration: str = ""  # the sender's


class CommandStatus(StrEnum):
    PENDING = "Pending"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"


class Accepted(Value):
    """The command is stored and will run. Its outcome will be at `Location`."""

    command_id: UUID
    status: CommandStatus = CommandStatus.PENDING


class CommandView(Value):
    command_id: UUID
    status: CommandStatus
    http_status: int | None
    body: Any


def _hash(*parts: object) -> bytes:
    return hashlib.sha256(msgspec.json.encode(parts)).digest()
