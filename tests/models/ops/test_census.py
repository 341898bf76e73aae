"""Counts that are costly are not repeated at every poll."""

from datetime import timedelta

from models.ops.census import _Paced
from tests.support.clock import skip


def counting(*seconds):
    """Each count takes the next of these times, and gives how many there have been."""
    taken = []

    def count():
        taken.append(skip(timedelta(seconds=seconds[len(taken)])))
        return len(taken)

    return _Paced(count)


def test_a_count_that_keeps_being_slow_rests_ten_times_as_long(stack):
    count = counting(20, 20, 20)
    assert [count(), count(), count()] == [1, 2, 2]

    skip(timedelta(seconds=200))

    assert count() == 3


def test_one_slow_count_does_not_hold_back_the_next(stack):
    count = counting(0, 20, 0)

    assert [count(), count(), count()] == [1, 2, 3]
