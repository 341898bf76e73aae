"""The customer's objectives: the 99th percentile of self-service, and of the CRM's snapshots."""

from datetime import timedelta
from typing import Literal, NamedTuple

from contracts.ops import Objective
from infra.tally import Ending
from models.ops.activity import Activity
from models.ops.figures import Figures

WINDOW = timedelta(minutes=5)


class Target(NamedTuple):
    name: Literal["self-service", "crm"]
    area: str
    seconds: float

    def figures(self, ago: timedelta = timedelta()) -> Figures:
        return Figures.of_all(Activity.figures(WINDOW, ago=ago, of=self.area).values())

    def is_met_by(self, figures: Figures) -> bool:
        return figures.percentile(0.99) <= self.seconds


SELF_SERVICE = Target("self-service", "self-service", 0.3)
CRM = Target("crm", "internal", 0.2)


def objective_views() -> list[Objective]:
    minutes = Activity.minutes(by_name=False)
    return [
        Objective(
            name=target.name,
            target_seconds=target.seconds,
            is_met=target.is_met_by(figures),
            requests=figures.runs,
            failures=figures.ended(Ending.FAILED).runs,
            slow=figures.slower_than(target.seconds).runs,
            p50_seconds=figures.percentile(0.5),
            p99_seconds=figures.percentile(0.99),
            minutes=minutes[target.area, target.area],
        )
        for target, figures in ((each, each.figures()) for each in (SELF_SERVICE, CRM))
    ]
