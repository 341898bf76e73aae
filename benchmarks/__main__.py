import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks import backlogs, care, commands, console, heavy, ledger, report, scans, traffic
from benchmarks.load import Users
from benchmarks.seed import seed
from manage.local.postgres import Postgres
from manage.local.service import PROCESSES
from tests.support.factory import Factory, running
from tests.support.kafka import ApacheKafka

PARTS = (
    "commands",
    "traffic",
    "backlogs",
    "overload",
    "scans",
    "care",
    "console",
    "heavy",
    "ledger",
)
DEFAULTS = {"PIN_COMMAND_WAIT": None, "PIN_RATE_LIMIT": None}


@click.command()
@click.option(
    "--accounts", default=10_000, help="The small database; the large has ten times that."
)
@click.option("--scale", default=1.0, help="Shortens or lengthens every run.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="`commands` always runs.")
@click.option("--out", type=click.Path(path_type=Path), default="benchmarks/results")
def main(accounts, scale, only, out):
    """Measure the service, and write a table, JSON and a plot. A missed target is no error."""
    rows, curves = [], {}

    def record(*new):
        rows.extend(new)
        click.echo("\n".join(map(str, new)))

    with ExitStack() as cleanup:
        factory, kafka = _servers(cleanup)
        stack = cleanup.enter_context(factory.live((), env=DEFAULTS, broker=kafka))
        seeded = seed(stack, accounts)
        users = Users(stack, seeded)
        stack.start(*PROCESSES)

        command_rows, rate = commands.measure(stack, users, seeded, scale)
        record(*command_rows)
        parts = only or PARTS
        if "traffic" in parts:
            traffic_rows, curves = _traffic(factory, kafka, (stack, users), accounts, scale)
            record(*traffic_rows)
        if "backlogs" in parts:
            record(backlogs.measure_outbox(stack, 10 * accounts, rate))
            record(backlogs.measure_identity(stack, accounts))
        if "overload" in parts:
            record(traffic.measure_overload(stack, users, rate, scale))
        stack.stop(*PROCESSES)
        if "scans" in parts:
            record(*scans.measure(factory, kafka, DEFAULTS))
        if "care" in parts:
            record(*care.measure(factory, kafka, DEFAULTS))
        if "console" in parts:
            record(*console.measure(factory, kafka, DEFAULTS))
        if "heavy" in parts:
            record(*heavy.measure(factory, kafka, DEFAULTS))
        if "ledger" in parts:
            record(*ledger.measure_cost(factory, DEFAULTS, scale))
            record(*ledger.measure_verify(factory, 100 * accounts))
    click.echo(f"\n{report.write(out, rows, curves)}\n\nWritten to {out}.")


def _servers(cleanup):
    root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="pin-bench-")))

    def folder(name):
        return Path(tempfile.mkdtemp(prefix=name, dir=root))

    postgres = cleanup.enter_context(running(Postgres(root / "postgres", root / "postgres.log")))
    return Factory(postgres, folder), cleanup.enter_context(running(ApacheKafka(folder("kafka"))))


def _traffic(factory, kafka, small, accounts, scale):
    # Now, since a process that idles beside the large database loses pages, and its peak with them.
    traffic.run_jobs(small[0], 0)
    early = traffic.peak_memory(small[0])
    env = DEFAULTS | {"KAFKA_GROUP_ID": "large"}
    with factory.live((), env=env, broker=kafka) as stack:
        large = stack, Users(stack, seed(stack, 10 * accounts))
        stack.sql("CHECKPOINT")
        stack.start(*PROCESSES)
        rows, samples = traffic.measure_mix(small, large, scale)
        traffic.run_jobs(stack, 30 * scale)
        large_memory = traffic.peak_memory(stack)
    row, rotating = traffic.measure_reencryption(*small)
    peaks = {name: max(early[name], late) for name, late in traffic.peak_memory(small[0]).items()}
    curves = {
        f"{accounts:,} accounts": samples["small"],
        f"{10 * accounts:,} accounts": samples["large"],
        f"{accounts:,}, re-encrypting": rotating,
    }
    return [*rows, row, traffic.memory_row(peaks, large_memory)], curves


if __name__ == "__main__":
    main()
