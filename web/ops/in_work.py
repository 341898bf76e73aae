"""Findings about work that waits: backlogs, identity's events, jobs and the upgrade."""

from collections.abc import Iterator
from datetime import datetime

from contracts.kit.clock import now
from contracts.kit.values import Words
from contracts.ops import Backlogs
from infra.metrics import IDENTITY_STOPPED, name_of
from models.messaging.outbox import Outbox
from models.ops.activity import SHOWN, Activity
from models.ops.backlogs import read_backlogs
from models.ops.census import is_upgrade_unfinished
from models.ops.job import JobRow
from models.ops.process import Process
from web.ops.findings import Found, counted
from web.ops.in_parts import NO_EVENTS, NO_NEW_USERS

LATE_SECONDS = 60
DRAWING_SECONDS = 180
SEALING_SECONDS = 300

_UNFELT = Words("Users feel nothing yet.", "Пользователи пока ничего не замечают.")
# Until the job has run well.
_WITHOUT_JOB = {
    "document-expiry-reminder": Words(
        "Reminders are late, and an expired passport may stay verified.",
        "Напоминания опаздывают, а просроченный паспорт может оставаться проверенным.",
    ),
    "encrypt-scans": Words(
        "Some old scans stay unencrypted, or reviewers see no pages of them.",
        "Часть старых сканов не зашифрована, или проверяющие не видят их страниц.",
    ),
    "scan-cleanup": Words(
        "Scans that investors have removed stay in storage.",
        "Сканы, удалённые инвесторами, остаются в хранилище.",
    ),
    "kyc-retention": Words(
        "Erased users' requests are kept beyond their time.",
        "Заявки удалённых пользователей хранятся дольше срока.",
    ),
    "re-encrypt": Words(
        "Users feel nothing, but an old key cannot be retired.",
        "Пользователи ничего не замечают, но старый ключ нельзя вывести из работы.",
    ),
}


def in_work() -> list[Found]:
    backlogs = read_backlogs()
    return [
        *_in_commands(backlogs),
        *_in_events(backlogs),
        *_in_identity(backlogs),
        *_in_records(backlogs),
        *_in_jobs(),
    ]


def _in_commands(backlogs: Backlogs) -> Iterator[Found]:
    if _age(backlogs.parked.oldest_at) > LATE_SECONDS:
        count = backlogs.parked.count
        title = Words(
            f"{counted(count, 'parked command')} not run",
            f"Не выполнено отложенных команд: {count}",
        )
        effect = Words(
            "A change from over a minute ago is not saved, and its account's later ones wait.",
            "Изменение, принятое больше минуты назад, не сохранено, и следующие ждут за ним.",
        )
        yield Found("ProfileCommandsParked", "", title, effect)
    if _age(backlogs.scans_drawing.oldest_at) > DRAWING_SECONDS:
        count = backlogs.scans_drawing.count
        title = Words(
            f"{counted(count, 'scan')} waiting to be drawn", f"Сканов ждёт обработки: {count}"
        )
        effect = Words(
            "Investors wait for minutes to see a scan attached, and cannot apply meanwhile.",
            "Инвесторы минутами ждут, пока скан прикрепится, и не могут подать заявку.",
        )
        yield Found("ProfileScansWaiting", "", title, effect)


def _in_events(backlogs: Backlogs) -> Iterator[Found]:
    if _age(backlogs.outbox.oldest_at) > LATE_SECONDS:
        count = backlogs.outbox.count
        title = Words(
            f"{counted(count, 'event')} stuck in the outbox", f"Застряло событий в outbox: {count}"
        )
        yield Found("ProfileOutboxStuck", "", title, NO_EVENTS)
    for cause, count in Outbox.refusals().items():
        title = Words(
            f"Kafka refused {counted(count, 'event')} ({cause})",
            f"Kafka отклонила событий: {count} ({cause})",
        )
        effect = Words(
            "Other services hear of neither these changes nor the same records' later ones.",
            "Другие сервисы не узнают ни об этих изменениях, ни о следующих в тех же записях.",
        )
        yield Found("ProfileEventsRefused", cause, title, effect)


def _in_identity(backlogs: Backlogs) -> Iterator[Found]:
    lag = Process.identity_lag()
    if lag and lag.seconds is None:
        causes = Activity.incidents(name_of(IDENTITY_STOPPED), SHOWN).errors()
        why = f" ({causes[0].code})" if causes else ""
        title = Words(
            f"Identity's events cannot be read{why}", f"События identity не читаются{why}"
        )
        yield Found("ProfileIdentityStopped", "", title, NO_NEW_USERS)
    elif lag and lag.seconds and lag.seconds > LATE_SECONDS:
        minutes = int(lag.seconds // 60)
        title = Words(
            f"Identity's events are {minutes:,} min late",
            f"События identity отстают на {minutes} мин",
        )
        effect = Words(
            "New users wait that long for a profile, and a blocked one stays in as long.",
            "Столько новые пользователи ждут профиль, а заблокированные сохраняют доступ.",
        )
        yield Found("ProfileIdentityLag", "", title, effect)
    if backlogs.identity_gaps.count:
        title = Words("Identity's events expired unread", "События identity удалены до прочтения")
        effect = Words(
            "Some users have no profile or an old name, and blocked ones may still get in.",
            "У кого-то нет профиля или устарело ФИО, а заблокированные могут сохранять доступ.",
        )
        yield Found("ProfileIdentityEventsLost", "", title, effect)
    if count := backlogs.dead_letters.count - backlogs.identity_gaps.count:
        title = Words(
            f"{counted(count, 'dead letter')} from identity",
            f"Не применено событий identity: {count}",
        )
        effect = Words(
            "Those users have no profile, or one that is out of date.",
            "У этих пользователей нет профиля, или он устарел.",
        )
        yield Found("ProfileDeadLetters", "", title, effect)


def _in_records(backlogs: Backlogs) -> Iterator[Found]:
    unsealed = backlogs.unsealed_audit, backlogs.unentered_erasures
    if any(_age(each.oldest_at) > SEALING_SECONDS for each in unsealed):
        title = Words("Records are not reaching the ledger", "Записи не попадают в журнал")
        effect = Words(
            "Users feel nothing now, but a restore would lose audit records and undo erasures.",
            "Пока это незаметно, но восстановление базы отменит удаления и потеряет аудит.",
        )
        yield Found("ProfileLedgerBehind", "", title, effect)
    if is_upgrade_unfinished():
        title = Words("The upgrade has records left to convert", "Обновление данных не закончено")
        effect = Words(
            "Until then, old data is less well protected, and reviewers see no pages of old scans.",
            "Пока старые данные защищены слабее, а проверяющие не видят страниц старых сканов.",
        )
        yield Found("ProfileUpgradeUnfinished", "", title, effect)
    if count := backlogs.kyc_overdue.count:
        title = Words(
            f"{counted(count, 'KYC request')} waiting over 48 hours",
            f"Заявок KYC ждёт дольше 48 часов: {count}",
        )
        effect = Words(
            "Those investors have had no decision for two days.",
            "Эти инвесторы двое суток не получают решения.",
        )
        yield Found("ProfileReviewOverdue", "", title, effect)


def _in_jobs() -> Iterator[Found]:
    for job in JobRow.listed():
        name, effect = job.name, _WITHOUT_JOB.get(job.name, _UNFELT)
        if job.succeeded is False and name == "audit-verify":
            title = Words(
                "The audit trail does not match the ledger", "Аудит расходится с журналом"
            )
            effect = Words(
                "Investors' access logs may be false. Someone else may write to the database.",
                "Истории доступа инвесторов нельзя доверять. Возможно, в базу пишет кто-то ещё.",
            )
            if job.runs and job.runs[0].error:
                title = Words("Checking the audit trail has crashed", "Сбой проверки аудита")
                effect = Words(
                    "Users feel nothing, but tampering with the trail would go unnoticed.",
                    "Пользователи ничего не замечают, но подмена аудита осталась бы незамеченной.",
                )
            yield Found("ProfileAuditTampered", name, title, effect)
        elif job.succeeded is False:
            title = Words(f"The job {name} failed", f"Сбой задания {name}")
            yield Found("ProfileJobFailing", name, title, effect)
        if not job.is_running and _age(job.next_run_at) > LATE_SECONDS:
            title = Words(f"The job {name} does not start", f"Задание {name} не запускается")
            yield Found("ProfileJobOverdue", name, title, effect)


def _age(since: datetime | None) -> float:
    return (now() - since).total_seconds() if since else 0
