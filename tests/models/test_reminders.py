from datetime import date, timedelta

import pytest

from contracts.events import Stage
from models.reminders import MAX_SHIFT, Reminders

EXPIRY = date(2032, 3, 10)
SHIFTS = range(MAX_SHIFT + 1)


def daily_runs(reminders):
    """Each stage that is sent, with its distance in days from the last valid day."""
    sent = []
    for offset in range(-120, 120):
        if stage := reminders.due(EXPIRY, EXPIRY + timedelta(offset)):
            reminders = reminders.having_sent(EXPIRY, stage)
            sent.append((stage, offset))
    return sent


@pytest.mark.parametrize("shift", SHIFTS)
def test_each_stage_comes_once_in_its_window(shift):
    stages, (upcoming, soon, expired) = zip(*daily_runs(Reminders(shift, [])), strict=True)

    assert stages == (Stage.UPCOMING, Stage.SOON, Stage.EXPIRED)
    assert -74 <= upcoming <= -60
    assert -28 <= soon <= -14
    assert 0 < expired <= 14  # on day 0 the document is still valid


def test_the_gaps_between_stages_tell_nothing_of_the_secret_day():
    runs = [[offset for _, offset in daily_runs(Reminders(shift, []))] for shift in SHIFTS]

    assert len({upcoming for upcoming, _, _ in runs}) == 14
    assert len({(soon - upcoming, expired - soon) for upcoming, soon, expired in runs}) == 1


def test_documents_draw_every_day_of_the_window():
    assert {Reminders.draw().shift for _ in range(2000)} == set(SHIFTS)


@pytest.mark.parametrize(("offset", "stage"), [(-10, Stage.SOON), (4000, Stage.EXPIRED)])
def test_stages_that_were_missed_are_never_made_up(offset, stage):
    day = EXPIRY + timedelta(offset)
    fresh = Reminders(0, [])

    assert fresh.due(EXPIRY, day) is stage
    assert fresh.having_sent(EXPIRY, stage).due(EXPIRY, day) is None


def test_another_expiry_date_starts_afresh_and_the_old_one_is_remembered():
    day, other = EXPIRY - timedelta(10), EXPIRY + timedelta(1)
    reminders = Reminders(0, []).having_sent(EXPIRY, Stage.SOON)

    assert reminders.due(other, day) is Stage.SOON
    assert reminders.having_sent(other, Stage.SOON).due(EXPIRY, day) is None
