"""The customer's objectives: the 99th percentile of self-service, and of the CRM's snapshots."""

from datetime import timedelta
from typing import Literal, NamedTuple

from contracts.ops import ActorMinute, Objective
from infra.tally import Ending
from models.ops.activity import Activity
from models.ops.figures import Figures

WINDOW = timedelta(minutes=5)


class Target(NamedTuple):
    name: Literal["self-service", "crm"]
    area: str
    seconds: float
    operation: str | None = None  # the only one of the area that it is about

    def figures(self, ago: timedelta = timedelta()) -> Figures:
        found = Activity.figures(WINDOW, ago=ago, of=self.area)
        if self.operation:
            return found[self.area, self.operation]
        return Figures.of_all(found.values())

    def is_met_by(self, figures: Figures) -> bool:
        return figures.percentile(0.99) <= self.seconds


SELF_SERVICE = Target("self-service", "self-service", 0.3)
CRM = Target("crm", "internal", 0.2, "getRequisiteSnapshot")


def objective_views() -> list[Objective]:
    minutes = Activity.minutes(by_name=False)
    return [_view(each, minutes[each.area, each.area]) for each in (SELF_SERVICE, CRM)]


def _view(target: Target, minutes: list[ActorMinute]) -> Objective:
    timed, of_area = target.figures(), target._replace(operation=None).figures()
    return Objective(
        name=target.name,
        target_seconds=target.seconds,
        is_met=target.is_met_by(timed),
        requests=of_area.runs,
        failures=of_area.ended(Ending.FAILED).runs,
        slow=timed.slower_than(target.seconds).runs,
        p50_seconds=timed.percentile(0.5),
        p99_seconds=timed.percentile(0.99),
        minutes=minutes,
    )
