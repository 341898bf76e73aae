"""Findings about what the service runs on: its dependencies and its processes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from contracts.errors import DatabaseAhead, DatabaseBehind
from contracts.kit.values import Words
from contracts.ops import ProcessView
from models.ops.process import KINDS
from web.ops.findings import VITAL, Found

DEPENDENCIES = {
    "postgres": Words("PostgreSQL is down, or read-only", "PostgreSQL недоступен или не пишет"),
    "keys": Words("The keyring is unusable", "Нет рабочих ключей шифрования"),
    "redis": Words("Redis is down", "Redis недоступен"),
    "kafka": Words("Kafka is down, or refuses us", "Kafka недоступна или отказывает в доступе"),
    "storage": Words("Storage is down", "Хранилище недоступно"),
    "handbook": Words("The handbook is down", "Справочник недоступен"),
    "identity": Words("Identity's keys cannot be read", "Ключи подписи identity не читаются"),
}
NO_PERSONAL_DATA = Words(
    "Nobody can read or change personal data, and the CRM gets no requisites.",
    "Личные данные нельзя ни прочитать, ни изменить, а CRM не получает реквизиты.",
)
NO_NEW_USERS = Words(
    "New users get no profile, and renames and blocks are not applied.",
    "Новые пользователи не получают профиль, изменения ФИО и блокировки не применяются.",
)
NO_EVENTS = Words(
    "Other services do not hear of changes. The events wait, and none is lost.",
    "Другие сервисы не узнают об изменениях. События ждут отправки и не теряются.",
)
_SLOW_WRITES = Words(
    "Writes go on through the clock, but investors wait for them. Jobs do not run.",
    "Запись идёт через clock, но инвесторам приходится ждать. Задания не выполняются.",
)
_NO_WRITES = Words(
    "Writes are not being applied: what investors change is not saved yet. Jobs do not run.",
    "Запись не выполняется: изменения инвесторов пока не сохраняются. Задания не выполняются.",
)
# Without each dependency or kind of process, while the others work.
_WITHOUT = {
    "postgres": NO_PERSONAL_DATA,
    "keys": NO_PERSONAL_DATA,
    "redis": _SLOW_WRITES,
    "kafka": Words(
        "New users get no profile, blocks are not applied, and other services hear of no changes.",
        "Новые пользователи не получают профиль, блокировки не применяются, события не уходят.",
    ),
    "storage": Words(
        "Scans cannot be uploaded or opened, so KYC review stands still.",
        "Сканы нельзя загрузить или открыть, поэтому проверка KYC стоит.",
    ),
    "handbook": Words(
        "Investors cannot save a citizenship or a document's country.",
        "Инвесторы не могут сохранить гражданство или страну документа.",
    ),
    "identity": Words(
        "Whoever's token is signed with a new key cannot sign in. A new web process serves nobody.",
        "С токеном, подписанным новым ключом, не войти. Новый процесс web никого не обслужит.",
    ),
}
_WITH_NONE = {
    "worker": _SLOW_WRITES,
    "relay": NO_EVENTS,
    "identity": NO_NEW_USERS,
    "clock": Words(
        "A write that was put off waits for its account's next one. Jobs and the ledger stop.",
        "Отложенная запись ждёт следующей записи этого инвестора. Задания и журнал стоят.",
    ),
}
_OUTDATED = _WITH_NONE | {
    "web": Words("Whoever it serves gets errors.", "Те, кого он обслуживает, получают ошибки."),
    "worker": Words("Writes that reach it take seconds.", "Запись через него идёт секунды."),
}
_PARTLY = Words(
    "Work that needs it fails or waits there. Other processes go on.",
    "Там работа, которой это нужно, не выполняется или ждёт. Остальные процессы работают.",
)
_of_database = partial(Found, "ProfileDependencyDown", "postgres")
BUSY = _of_database(
    Words(
        "PostgreSQL is too slow, or a table is locked",
        "PostgreSQL не успевает, или таблица заблокирована",
    ),
    Words(
        "Requests that need the same tables wait for seconds, and then fail.",
        "Запросы к тем же таблицам ждут несколько секунд и завершаются ошибкой.",
    ),
)
_NOTHING_SAVED = Words(
    "Investors' changes are not saved, and the CRM gets no requisites.",
    "Изменения инвесторов не сохраняются, а CRM не получает реквизиты.",
)
REFUSES_WRITES = _of_database(
    Words("PostgreSQL answers, but writes to it fail", "PostgreSQL отвечает, но запись не удаётся"),
    _NOTHING_SAVED,
)
OTHER_SCHEMA: dict[type, Found] = {
    DatabaseBehind: _of_database(
        Words("PostgreSQL is not migrated for this release", "База не обновлена для этой версии"),
        _NOTHING_SAVED,
    ),
    DatabaseAhead: _of_database(
        Words("PostgreSQL is migrated for a later release", "База обновлена для новой версии"),
        _NOTHING_SAVED,
    ),
}


@dataclass
class Parts:
    """`lacking` is what this process cannot use. `processes` is None if they cannot be read."""

    lacking: set[str]
    processes: list[ProcessView] | None = None
    is_recovering: bool = False
    database_trouble: Found | None = None  # if it is not simply down

    @property
    def down(self) -> set[str]:
        """What any live process cannot use."""
        down = self.lacking.union(*(each.lacks for each in self._live))
        return down | {"postgres"} if self.database_trouble else down

    def found(self) -> Iterator[Found]:
        for name in self.down:
            if name == "postgres" and self.database_trouble:
                yield self.database_trouble
            else:
                effect = self._effect(name, _WITHOUT[name])
                yield Found("ProfileDependencyDown", name, *self._as_far_as_it_goes(name, effect))
        if self.is_recovering:
            title = Words(
                "The database has not caught up with the ledger", "База не сверена с журналом"
            )
            yield Found("ProfileRecovering", "", title, NO_PERSONAL_DATA)
        for kind in self._missing:
            title = Words(f"No {kind} process is running", f"Нет ни одного процесса {kind}")
            yield Found("ProfileProcessMissing", kind, title, self._effect(kind, _WITH_NONE[kind]))
        for kind in {each.kind for each in self._live if each.is_outdated}:
            title = Words(
                f"A process of another release runs as {kind}", f"Работает {kind} другой версии"
            )
            yield Found("ProfileProcessOutdated", kind, title, _OUTDATED[kind])

    def _as_far_as_it_goes(self, name: str, effect: Words) -> tuple[Words, Words]:
        """The title and the effect of a dependency that only other processes may lack."""
        title = DEPENDENCIES[name]
        if name in self.lacking:
            return title, effect
        lacking = ", ".join(
            f"{each.kind} {each.pid}@{each.host}" for each in self._live if name in each.lacks
        )
        return Words(f"{title.en} for {lacking}", f"{title.ru}: {lacking}"), _PARTLY

    @property
    def _live(self) -> list[ProcessView]:
        return [each for each in self.processes or () if not each.is_gone]

    @property
    def _missing(self) -> set[str]:
        """Never `web`: one is answering, though it may not have reported yet."""
        live = {"web", *(each.kind for each in self._live)}
        return set() if self.processes is None else set(KINDS) - live

    def _effect(self, part: str, alone: Words) -> Words:
        """Writes go through Redis to a worker, or else through the clock."""
        away = self.down | self._missing
        has_no_way = "clock" in away and away & {"redis", "worker"}
        are_stopped = has_no_way or self.is_recovering or self.lacking.intersection(VITAL)
        return _NO_WRITES if are_stopped and part in ("redis", "worker", "clock") else alone


def in_silence(processes: list[ProcessView]) -> Iterator[Found]:
    for kind in KINDS:
        own = [each for each in processes if each.kind == kind and not each.is_replaced]
        gone = [each.seen_at for each in own if each.is_gone]
        if gone and (live := len(own) - len(gone)):
            many = f"{len(gone)} {kind} processes are" if gone[1:] else f"One {kind} process is"
            title = Words(f"{many} gone", f"Пропало процессов {kind}: {len(gone)}")
            effect = Words(
                f"Work that it held was late, and the rest may be slower. Still running: {live}.",
                f"Начатая работа задержалась, остальная может идти медленнее. Работает: {live}.",
            )
            yield Found("ProfileProcessSilent", kind, title, effect, max(gone))
