"""A process's view of the keyring: kept fresh by one thread, and refused once it is stale."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self, TypeVar

from contracts.errors import (
    CryptoUnavailable,
    DatabaseAhead,
    DatabaseBehind,
    DatabaseUnavailable,
    Outage,
)
from contracts.kit.clock import elapsed
from infra.database import StaleKeyring, db
from infra.keyring import Keyring, KeyringError, KeySource, MasterKey
from infra.logs import log
from infra.metrics import CRYPTO_ERRORS, count_incident

T = TypeVar("T")

REFRESH_SECONDS = 2.0

# A failure is counted, which pages, once it has lasted this long or half of the cache's time.
PASSING_SECONDS = 10.0

_RELOAD_WAIT = 3.0
# The first load also connects to PostgreSQL and logs in to Vault.
_FIRST_WAIT = 10.0


@dataclass(frozen=True, repr=False)
class Vouched:
    """The versions whose bytes the database knows, and the secret that it keeps under them."""

    versions: frozenset[int]
    secret: bytes


@dataclass(frozen=True, repr=False)
class _Loaded:
    ring: Keyring
    masters: dict[int, MasterKey]
    secret: bytes
    at: float


class Keys:
    """`verify` names the versions that the database vouches for, or raises `KeyringError`.

    No other version is used, so wrong key bytes are an outage and never pass for damaged data.
    """

    def __init__(
        self, source: KeySource, verify: Callable[[Keyring], Vouched], cache_seconds: float
    ) -> None:
        self._source = source
        self._verify = verify
        self._cache_seconds = cache_seconds
        self._loaded: _Loaded | None = None
        self._failure: Exception | None = None
        self._failing_since = 0.0
        self._turn = threading.Condition()
        self._asked = self._answered = 0
        self._closed = False
        self._thread = threading.Thread(target=self._keep_fresh, name="keys", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self.reload(_FIRST_WAIT)
        return self

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self._closed = True
            self._turn.notify_all()
        self._thread.join(_RELOAD_WAIT)

    @property
    def ready(self) -> bool:
        loaded = self._loaded
        return loaded is not None and elapsed() - loaded.at < self._cache_seconds

    @property
    def are_at_fault(self) -> bool:
        """Not ready, and not just because the database cannot vouch for them."""
        return not self.ready and not isinstance(self._failure, DatabaseUnavailable)

    @property
    def failure(self) -> str | None:
        """Why the last load failed, for operators."""
        if isinstance(self._failure, DatabaseAhead | DatabaseBehind):
            return self._failure.title.en
        if self._failure:
            return str(self._failure)
        return None if self.ready else "PIN_KEYS or the database does not answer"

    def active(self) -> MasterKey:
        """The key to write under. Never blocks."""
        loaded = self._current()
        return loaded.masters[loaded.ring.active]

    def lasting_secret(self) -> bytes:
        """A key for hashes that no rotation changes."""
        return self._current().secret

    def last_secret(self) -> bytes | None:
        """The same however stale, for work that must go on without keys. None if never loaded."""
        return self._loaded.secret if self._loaded else None

    def versions(self) -> list[int]:
        return sorted(self._current().masters)

    def versions_in_ring(self) -> list[int]:
        """With those that were added, and have not been used yet."""
        return sorted(self._current().ring.keys)

    def version(self, number: int) -> MasterKey:
        """The key to read with. An unknown version makes the keyring reload at once."""
        if number not in self._current().masters:
            self.reload()
        master = self._current().masters.get(number)
        if master is None:
            raise CryptoUnavailable
        return master

    def reload(self, patience: float = _RELOAD_WAIT) -> None:
        with self._turn:
            self._asked += 1
            mine = self._asked
            self._turn.notify_all()
            self._turn.wait_for(lambda: self._answered >= mine, patience)

    def writing(self, transaction: Callable[[], T]) -> T:
        """Run a transaction, and once more if the key that it wrote under was just retired."""
        try:
            return transaction()
        except StaleKeyring:
            self.reload()
            return transaction()

    def _current(self) -> _Loaded:
        loaded = self._loaded
        if loaded is None or not self.ready:
            if isinstance(self._failure, DatabaseUnavailable):
                raise type(self._failure)
            raise CryptoUnavailable
        return loaded

    def _keep_fresh(self) -> None:
        while not self._closed:
            asked = self._asked
            self._try_loading()
            pause = 0.5 if self._failure else min(REFRESH_SECONDS, self._cache_seconds / 4)
            with self._turn:
                self._answered = asked
                self._turn.notify_all()
                self._turn.wait_for(lambda: self._closed or self._asked > self._answered, pause)
        if not db.is_closed():  # the connection that `verify` opened on this thread
            db.close()

    def _try_loading(self) -> None:
        try:
            self._load()
        except Exception as error:
            if self._failure is None or isinstance(self._failure, Outage):
                self._failing_since = elapsed()
            passing = min(PASSING_SECONDS, self._cache_seconds / 2)
            if not isinstance(error, Outage) and elapsed() - self._failing_since >= passing:
                count_incident(CRYPTO_ERRORS, "keys")
            if repr(error) != repr(self._failure):
                known = isinstance(error, KeyringError | Outage)
                log.error("keys not loaded", cause=str(error) if known else error)
            self._failure = error
        else:
            self._failure = None

    def _load(self) -> None:
        ring, last = self._source.read(), self._loaded
        # A retired key stays readable while the keyring has it: a message may still be under it.
        trusted = (
            {n for n in last.masters if ring.keys.get(n) == last.ring.keys[n]} if last else set()
        )
        try:
            vouched = self._verify(ring)
        except DatabaseUnavailable:
            # This keyring was verified before, so a database outage need not become a key outage.
            if last is None or ring != last.ring:
                raise
            vouched = Vouched(frozenset(), last.secret)
        if last is None or ring != last.ring:
            log.info("keys loaded", active=ring.active, versions=sorted(ring.keys))
        masters = {
            number: MasterKey(number, ring.keys[number]) for number in trusted | vouched.versions
        }
        self._loaded = _Loaded(ring, masters, vouched.secret, elapsed())


_bound: list[Keys] = []


@contextmanager
def binding(keys: Keys) -> Iterator[None]:
    """Give every sealed row of this process its keys, as `open_database` gives it a database."""
    _bound.append(keys)
    try:
        yield
    finally:
        _bound.remove(keys)


def bound_secret() -> bytes | None:
    return _bound[-1].last_secret() if _bound else None


def bound_keys() -> Keys:
    if not _bound:
        raise RuntimeError("no keys are bound: open the services first")
    return _bound[-1]
