"""What the ledger costs a request, and how long verifying it takes."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from benchmarks.load import Users, saturating
from benchmarks.report import Row
from benchmarks.seed import Seeded, seed
from infra.database import transaction
from manage.local.service import PIN_PROFILE, PROCESSES, ServiceProcess
from models.ledger import trail
from models.ledger.position import Position
from tests.support import kyc
from tests.support.inprocess import services_of
from tests.support.restores import Dump, await_batch
from tests.support.s3 import s3_server

ROUNDS = 7
MEASURED = ("web", "worker", "clock")
BACKENDS = """
SELECT pid FROM pg_stat_activity
WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()
"""
IN_A_BATCH = 100
ADD_RECORDS = """
INSERT INTO audit (at, owner_id, actor_id, actor_role, action, discloses, record_ids, fields,
    trace_id, signature)
SELECT clock_timestamp(), gen_random_uuid(), gen_random_uuid(), 'Owner', 'updatePerson', false,
    ARRAY[gen_random_uuid(), gen_random_uuid()], '{lastName}', md5(n::text),
    uuid_send(gen_random_uuid())
FROM generate_series(1, %s) AS n
"""


def measure_cost(factory, env, scale):
    """Two databases with the same accounts, each with processes of its own."""
    with ExitStack() as cleanup:
        env = env | {"PIN_RATE_LIMIT": 10**9}
        ours = cleanup.enter_context(factory.live((), env=env))
        accounts = seed(ours, 1000)
        ours.start(*PROCESSES)
        verified = [_verified_account(ours) for _ in range(100)]
        ours.stop(*PROCESSES)
        env["PIN_KEYS"] = ours.env["PIN_KEYS"]
        plain = cleanup.enter_context(factory.live((), env=env, migrated=False))
        Dump(ours).restore(into=plain)
        for stack, module in (ours, ["manage"]), (plain, ["benchmarks.baselines", "plain"]):
            stack.sql("VACUUM FULL")
            stack.sql("ANALYZE")
            for name in MEASURED:
                process = ServiceProcess(name, [name], stack.folder / "logs", stack.environment())
                process.command = [sys.executable, "-m", *module, name]
                stack.processes[name] = process
            stack.start(*MEASURED)
        return [
            _compare(measure, (ours, plain), among, make, int(1000 * scale) + 1)
            for measure, among, make in (
                ("Processor time of a command, with the ledger", accounts, Users.renames),
                ("The same for a snapshot", accounts, Users.snapshots),
                ("The same for a verified investor's snapshot", verified, Users.snapshots),
            )
        ]


def _verified_account(stack):
    user = stack.new_investor()
    approval = kyc.approved(kyc.submitted(user), stack.staff("reviewer"))
    template = user.add_template(document_ids=[approval.passport_id])
    return Seeded(user.id, user.self_id, template["id"])


def _compare(measure, stacks, accounts, make, count):
    """Both run at once, since the machine's pace varies by more than they differ."""
    users, rounds = [Users(stack, accounts) for stack in stacks], []
    for _ in range(1 + ROUNDS):
        requests = [make(each, count) for each in users]
        before = list(map(_processor_times, stacks))
        with ThreadPoolExecutor() as pool:
            list(pool.map(saturating, [stack.url for stack in stacks], requests, [16, 16]))
        await_batch(stacks[0])
        rounds.append(
            [
                sum(seconds - start.get(pid, 0) for pid, seconds in _processor_times(stack).items())
                for stack, start in zip(stacks, before, strict=True)
            ]
        )
    del rounds[0]  # it warms up
    ratios = sorted(own / other for own, other in rounds)
    ratio, each = statistics.median(ratios), statistics.median(own for own, _ in rounds) / count
    return Row(
        measure,
        f"{1000 * each:.1f} ms, {ratio:.2f} × D ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        "at most 1.05 × D",
        ratio <= 1.05,
    )


def _processor_times(stack):
    """Of its processes and their PostgreSQL backends, in seconds."""
    pids = [stack[name].pid for name in MEASURED] + [pid for (pid,) in stack.sql(BACKENDS)]
    fields = {pid: Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids}
    ticks = os.sysconf("SC_CLK_TCK")
    return {pid: (int(each[11]) + int(each[12])) / ticks for pid, each in fields.items()}


def measure_verify(factory, count):
    with s3_server() as server:
        return [
            _verify_row(factory, place, env, count)
            for place, env in (("a folder", {}), ("S3", server.env))
        ]


def _verify_row(factory, place, env, count):
    with factory.live((), env=env) as stack:
        _add_sealed_records(stack, count // 10)
        _, early = _verify(stack)
        _add_sealed_records(stack, count - count // 10)
        seconds, peak = _verify(stack)
    return Row(
        f"`audit verify` of {count:,} records in {place}",
        f"{seconds:.0f} s; {peak:.0f} MB, {peak / early:.2f} × that for a tenth",
        "under 60 s, and within 1.1 ×",
        seconds < 60 and peak <= 1.1 * early,
    )


def _add_sealed_records(stack, count):
    with services_of(stack) as services:
        with transaction(read_only=True):
            link = services.ledger.link(Position.read().batch)
        stack.sql(ADD_RECORDS, count)
        while True:
            with transaction(read_only=True):
                rows = trail.stored(link.batch.through, trail.LAST_ID, IN_A_BATCH)
            if not rows:
                break
            batch = replace(link.batch, previous=link.tag, through=rows[-1].id)
            link = services.ledger.append(link, replace(batch, entries=[row.entry for row in rows]))
        with transaction():
            Position.read().move(**link.noted)
    stack.sql("VACUUM ANALYZE audit")


def _verify(stack):
    """Returns the seconds, and the peak memory in MB."""
    start, command = time.perf_counter(), [*PIN_PROFILE, "audit", "verify"]
    process = subprocess.Popen(command, env=stack.environment(), stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        # Not its rusage, which begins at the size of this process.
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError("the audit trail did not verify")
    return time.perf_counter() - start, peak / 1024
