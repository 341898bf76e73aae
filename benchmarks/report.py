"""The table, the JSON and the plot."""

import json
import os
import platform
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    measure: str
    result: str
    target: str
    met: bool

    def __str__(self):
        verdict = "met" if self.met else "**missed**"
        return f"| {self.measure} | {self.result} | {self.target} | {verdict} |"


def hardware():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    model = models[0] if models else platform.machine()
    return f"{os.cpu_count()} cores of {model}, Python {platform.python_version()}"


def write(folder, rows, curves):
    """`curves` holds samples by label. Return the table."""
    folder.mkdir(parents=True, exist_ok=True)
    table = "\n".join(["| Measure | Result | Target | |", "|---|---|---|---|", *map(str, rows)])
    (folder / "results.md").write_text(f"{table}\n\n{hardware()}\n")
    results = {"hardware": hardware(), "rows": [asdict(row) for row in rows]}
    (folder / "results.json").write_text(json.dumps(results, indent=2, ensure_ascii=False))
    if curves:
        _plot(folder / "latency.png", curves)
    return table


def _plot(path, curves):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), dpi=90, layout="constrained")
    kinds = {"query": "Queries", "command": "Commands", "snapshot": "CRM snapshots"}
    all_axes = figure.subplots(1, len(kinds), sharey=True)
    for axes, (kind, title) in zip(all_axes, kinds.items(), strict=True):
        for label, samples in curves.items():
            ordered = sorted(1000 * each.seconds for each in samples if each.kind == kind)
            one_in = [len(ordered) / (len(ordered) - rank) for rank in range(len(ordered))]
            axes.plot(one_in, ordered, label=label)
        axes.set(title=title, xscale="log", yscale="log", xlim=(1, 1000), xlabel="percentile")
        axes.set_xticks([2, 10, 100, 1000], ["50", "90", "99", "99.9"])
        axes.set_yticks([1, 3, 10, 30, 100, 300], ["1", "3", "10", "30", "100", "300"])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    all_axes[0].set_ylabel("milliseconds, at 100 requests a second")
    all_axes[0].legend(frameon=False)
    figure.savefig(path)
