"""Findings about what clients have got in the last five minutes."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from contracts import errors
from contracts.kit.clock import now
from contracts.kit.values import Words
from infra.tally import ACTOR, INCIDENT, Ending
from models.ops.activity import Activity
from models.ops.figures import Figures
from models.ops.job import JobRow
from web.ops.findings import Found, counted
from web.ops.objectives import CRM, SELF_SERVICE, WINDOW

CRITICAL_SHARE = 0.05
# Failures have stopped once successes have come for this long, and are news for that long.
PROVEN = timedelta(seconds=10)
NEWS = timedelta(minutes=1)
# Fewer are a problem only if they last, or one slow request would spoil a quiet night.
ENOUGH_SLOW = 10

_WHO = {
    "self-service": Words("Investors get this error", "Инвесторы получают ошибку"),
    "internal": Words("Deals wait, as the CRM gets this error", "Сделки ждут: CRM получает ошибку"),
    "admin": Words("Staff get this error", "Сотрудники получают ошибку"),
    "files": Words("Whoever sends or opens a scan gets this error", "Вместо скана приходит ошибка"),
    ACTOR: Words(
        "Users' changes are late or unsaved, because of this error",
        "Изменения опаздывают или не сохраняются из-за ошибки",
    ),
}
_SLOW = {
    SELF_SERVICE: (
        "ProfileSelfServiceSlow",
        Words("Self-service is slow", "Личный кабинет отвечает медленно"),
        Words("Investors wait for their pages", "Инвесторы ждут ответа"),
    ),
    CRM: (
        "ProfileSnapshotSlow",
        Words("The CRM's snapshots are slow", "Реквизиты для CRM выдаются медленно"),
        Words("Bookings wait for their requisites", "Оформление брони ждёт реквизитов"),
    ),
}
# Several kinds share a code, and the first is the most general.
_TITLES = {
    kind.code: kind.title
    for kind in reversed(vars(errors).values())
    if isinstance(getattr(kind, "code", None), str)
}


def in_answers() -> Iterator[Found]:
    recent = {key: each for key, each in Activity.figures(WINDOW).items() if _failed_at(each)}
    earlier = [Activity.figures(WINDOW, ago=back * WINDOW) for back in (1, 2) if recent]
    # Failures that come seldom, but for as long as an alert waits, have not stopped.
    going_on = {
        key
        for key, figures in recent.items()
        if not _has_stopped(figures) or all(_failed_at(window[key]) for window in earlier)
    }
    failing = {key: each for key, each in recent.items() if key in going_on or _is_news(each)}
    operations = {name for source, name in failing if source not in (ACTOR, INCIDENT)}
    jobs = {job.name for job in JobRow.select(JobRow.name)}
    for (source, name), figures in failing.items():
        if source != INCIDENT and not (source == ACTOR and name in operations | jobs):
            yield _failing(source, name, figures, goes_on=(source, name) in going_on)
    yield from _slow()


def _failed_at(figures: Figures) -> datetime | None:
    return figures.ended(Ending.FAILED).last_at


def _is_news(figures: Figures) -> bool:
    failed_at = _failed_at(figures)
    return bool(failed_at and now() - failed_at < NEWS)


def _has_stopped(figures: Figures) -> bool:
    failed_at, worked_at = _failed_at(figures), figures.ended(Ending.OK).last_at
    return bool(failed_at and worked_at and worked_at - failed_at >= PROVEN)


def _failing(source: str, name: str, figures: Figures, *, goes_on: bool) -> Found:
    failed, served = figures.ended(Ending.FAILED).runs, figures.served.runs
    latest = figures.errors()[0]
    if source == ACTOR:
        alert, noun = "ProfileActorFailing", Words("run", "запусков")
    else:
        is_critical = failed > CRITICAL_SHARE * served and goes_on
        alert = "ProfileServerErrors" if is_critical else "ProfileRequestsFailing"
        noun = Words("request", "запросов")
    title = Words(
        f"{name}: {failed:,} of {counted(served, noun.en)} failed in 5 minutes",
        f"{name}: неудачных {noun.ru} за 5 минут: {failed} из {served}",
    )
    who, what = _WHO[source], _TITLES.get(latest.code, errors.InternalError.title)
    effect = Words(f"{who.en}: {what.en} ({latest.code})", f"{who.ru}: {what.ru} ({latest.code})")
    return Found(alert, name, title, effect, latest.last_at)


def _slow() -> Iterator[Found]:
    for target, (alert, title, who) in _SLOW.items():
        figures = target.figures()
        slow, served = figures.slower_than(target.seconds), figures.served.runs
        if target.is_met_by(figures):
            continue
        if slow.runs >= ENOUGH_SLOW or not target.is_met_by(target.figures(ago=WINDOW)):
            limit = round(target.seconds * 1000)
            effect = Words(
                f"{who.en}: {slow.runs:,} of {served:,} in 5 minutes took over {limit} ms.",
                f"{who.ru}. Дольше {limit} мс за 5 минут: {slow.runs} из {served}.",
            )
            yield Found(alert, "", title, effect, slow.last_at)
