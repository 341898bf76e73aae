"""Findings about rare things that have happened lately, each for as long as its alert lasts."""

from collections.abc import Iterator
from datetime import timedelta

from prometheus_client import Counter

from contracts.kit.clock import now
from contracts.kit.values import Words
from contracts.ops import Tallied
from contracts.scan_file import Flaw
from infra.metrics import CRYPTO_ERRORS, PROBLEMS, SCANS_REFUSED, SET_ASIDE, WRITES_REFUSED, name_of
from models.ops.activity import Activity
from models.ops.process import Process
from web.ops.findings import Found, counted

_CRYPTO = {
    "keys": (
        Words("A process has failed to load the keys", "Процесс не смог загрузить ключи"),
        Words(
            "Once its copy is too old, whoever it serves cannot read or change personal data.",
            "Когда его копия устареет, личные данные через него нельзя будет прочитать и изменить.",
        ),
    ),
    "decrypt": (
        Words("A record could not be decrypted", "Запись не удалось расшифровать"),
        Words(
            "Its owner, staff and the CRM get an error in place of that data.",
            "Владелец, сотрудники и CRM получают ошибку вместо этих данных.",
        ),
    ),
    "status": (
        Words("No approval backs a Verified status", "Статус Verified не подкреплён одобрением"),
        Words(
            "That investor is served as not verified. Someone may be writing to the database.",
            "Инвестор показан как не проверенный. Возможно, в базу пишет кто-то ещё.",
        ),
    ),
}
_SET_ASIDE = {
    "command": (
        Words("A parked command has failed", "Отложенная команда не выполнена"),
        Words(
            "A change that was accepted is not saved, and its sender must make it again.",
            "Принятое изменение не сохранено, и его автору придётся повторить его.",
        ),
    ),
    "event": (
        Words("An event's row cannot be written", "Строку события не удаётся записать"),
        Words(
            "Other services hear late of one person's changes.",
            "Другие сервисы с опозданием узнают об изменениях одного человека.",
        ),
    ),
    "ledger": (
        Words("The ledger has set a record aside", "Журнал отложил запись"),
        Words(
            "Users feel nothing now, but a restore could undo one erasure or change.",
            "Пользователи этого не замечают, но восстановление базы может отменить удаление.",
        ),
    ),
}
_PLACES = {"storage": Words("Storage", "Хранилище"), "spool": Words("TMPDIR", "TMPDIR")}
_CAUSES = {
    "full": Words("is full", "нет места"),
    "read_only": Words("is read-only", "только чтение"),
    "denied": Words("denies writing", "запись запрещена"),
    "other": Words("refuses writes", "запись не удаётся"),
}
_NO_UPLOADS = Words(
    "Investors cannot add scans. Those that are stored still open.",
    "Инвесторы не могут добавить сканы. Сохранённые открываются.",
)


def in_incidents() -> Iterator[Found]:
    for each in _recent(CRYPTO_ERRORS, 15):
        yield Found("ProfileCryptoErrors", each.code, *_CRYPTO[each.code], each.last_at)
    for each in _recent(SET_ASIDE, 60):
        if each.code in _SET_ASIDE:  # a job's show as its failure
            yield Found("ProfileSetAside", each.code, *_SET_ASIDE[each.code], each.last_at)
    yield from _in_files()
    yield from _in_refused_edits()
    if (caught_up_at := Process.last_catch_up()) and now() - caught_up_at < timedelta(hours=1):
        title = Words(
            "The database went back, and has caught up with the ledger",
            "База откатывалась и уже сверена с журналом",
        )
        effect = Words(
            "Investors may miss their last changes. If nobody restored it, suspect tampering.",
            "Последние изменения могли пропасть. Если базу не восстанавливали, возможен взлом.",
        )
        yield Found("ProfileCaughtUp", "", title, effect, caught_up_at)


def _in_files() -> Iterator[Found]:
    for each in _recent(WRITES_REFUSED, 10):
        place, cause = each.code.split()
        if cause != "other" or each.count > 5:  # a bucket fails a write now and then
            where, why = _PLACES[place], _CAUSES[cause]
            title = Words(f"{where.en} {why.en}", f"{where.ru}: {why.ru}")
            yield Found("ProfileFilesNotWritten", each.code, title, _NO_UPLOADS, each.last_at)
    for each in _recent(SCANS_REFUSED, 15):
        if each.code == Flaw.TOO_COSTLY and each.count > 3:
            title = Words(
                f"Drawing ran out of time or memory for {counted(each.count, 'scan')}",
                f"Не хватило времени или памяти на сканы: {each.count}",
            )
            effect = Words(
                "Investors are told that their files are too large, which they may not be.",
                "Инвесторам отвечают, что файл слишком велик, хотя это может быть не так.",
            )
            yield Found("ProfileScansTooCostly", "", title, effect, each.last_at)


def _in_refused_edits() -> Iterator[Found]:
    for each in _recent(PROBLEMS, 10):
        day = Activity.incidents(name_of(PROBLEMS), timedelta(days=1), timedelta(minutes=10))
        if each.count > 20 and each.count >= 3 * day.runs / 144:
            title = Words(
                f"{each.count:,} edits refused in 10 minutes as managed by identity",
                f"Отклонено правок данных, которыми управляет identity: {each.count} за 10 минут",
            )
            effect = Words(
                "Investors are offered edits that they then cannot save.",
                "Инвесторам предлагают правки, которые нельзя сохранить.",
            )
            yield Found("ProfileManagedExternallySpike", "", title, effect, each.last_at)


def _recent(counter: Counter, minutes: int) -> list[Tallied]:
    return Activity.incidents(name_of(counter), timedelta(minutes=minutes)).errors()
