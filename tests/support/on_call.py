"""One failure, as clients, the page at /ops and Prometheus see it.

Alerts go by their names without "Profile".
"""

import time
from contextlib import contextmanager

from manage.local.system import free_port
from tests.support.alerting import Alert
from tests.support.clients import succeeded
from tests.support.ops import OPS, findings
from tests.support.traffic import Patient, Traffic
from tests.support.waiting import eventually

# They depend on the machine that runs the tests, so nothing is asked of them.
LATENCY = {"SelfServiceSlow", "SnapshotSlow"}
# Their rules read what a process keeps, so they outlast the test that raised them.
LINGERING = {"CryptoErrors", "SetAside", "CaughtUp"}
# The page names failures by their worst alert, and by a milder one as they fade. Prometheus has
# all that hold, so one of these on the page implies the others.
FAILING = {"ServerErrors", "RequestsFailing", "ActorFailing"}
# The page gets no answer from `web`, while `clock` tells Prometheus that there is none.
IN_PROMETHEUS = {Alert("ServiceSilent", None, "bad"): Alert("ProcessMissing", "web", "bad")}

# A failure is reported within 2 s, and polls are 2 s apart. The third is for a busy machine.
POLLS_TO_NOTICE = 3
# Together they outlast the 7 s after which a silent process is gone.
POLLS_OF_CALM = 5


def row(failure):
    """Names the test's row of the table in docs/failures.md, by its first cell."""

    def name(test):
        test.row = failure
        return test

    return name


def settings(**more):
    """A restarted process must be where Prometheus looks for it. A spare is 10 ports higher."""
    return {"PIN_COMMAND_WAIT": 1, "PIN_METRICS_PORT": free_port(15)} | more


def age(stack, table, condition):
    """Make these rows older than the thresholds for commands, scans and events."""
    older = "created_at = created_at - interval '4 minutes'"
    eventually(lambda: stack.sql(f"UPDATE {table} SET {older} WHERE {condition} RETURNING 1"))


class Desk:
    """A stack with `settings`, its page and its Prometheus. A file's tests take turns at it."""

    def __init__(self, stack, tab, prometheus):
        self.stack, self.tab, self.prometheus = stack, tab, prometheus
        self.is_clear = False
        self._ops = stack.staff("ops")

    @contextmanager
    def incident(self):
        """An investor reads and writes, and the CRM takes snapshots. It begins green."""
        user, crm = self.stack.new_investor(), self.stack.crm()
        template = Patient(self.stack, user).add_template()
        with Traffic() as clients:
            clients.add(
                query=lambda: user.get("/me"),
                write=lambda: user.patch("/me/settings", {"locale": "en"}),
                snapshot=lambda: crm.snapshot(user.id, template["id"]),
            )
            clients.succeed()
            if not self.is_clear:
                self.clear()
            self.is_clear = False
            yield Incident(self, clients, user)

    def clear(self):
        """Acknowledge what is past. Then nothing is left, on the page or in Prometheus."""
        self._await_reports()
        eventually(self._acknowledge)
        self.prometheus.forget()
        eventually(self._is_green)
        self.prometheus.await_rules()
        eventually(self._is_quiet)
        self.stack.sql("DELETE FROM activity")  # so that the page too has forgotten
        self.is_clear = True

    def _await_reports(self):
        """Every failure is then in the database."""
        [(now,)] = self.stack.sql("SELECT now()")
        live = sum(process.is_running for process in self.stack.processes.values())
        heard = "SELECT count(*) FROM process WHERE seen_at > %s"
        eventually(lambda: self.stack.sql(heard, now) == [(live,)])

    def _acknowledge(self):
        for finding in findings(self._ops, isAcknowledged=False):
            assert finding["lastAt"], f"this still holds: {finding}"
            named = {key: finding[key] for key in ("alert", "subject")}
            succeeded(self._ops.post(f"{OPS}/findings/acknowledge", named))
        return True

    def _is_green(self):
        seen = self.tab.look()
        assert _names(seen.alerts) <= LATENCY, seen
        return seen.tone == ("warn" if seen.lines else "good")

    def _is_quiet(self):
        active = self.prometheus.active()
        assert _names(active) <= LATENCY | LINGERING, active
        return True


class Incident:
    def __init__(self, desk, clients, user):
        self.tab, self.clients, self.user = desk.tab, clients, user
        self._desk, self._began = desk, time.time()
        self._expected, self._allowed = set(), set(LATENCY)
        self._unasked = LATENCY | (LINGERING & _names(desk.prometheus.active()))
        clients.answers.clear()

    def may_show(self, *names):
        """They depend on timing. Any other that `shows` has not named is a false alarm."""
        self._allowed.update(names)

    def cannot_see(self, *names):
        """Prometheus may have them, while the failure keeps the page from knowing."""
        self._unasked.update(names)

    def shows(self, tone, **words):
        """Wait for these alerts' lines, each with its words, and for Prometheus to agree."""
        __tracebackhide__ = True
        if FAILING & words.keys():
            self.may_show(*FAILING)

        def check():
            seen = self.tab.look()
            lines = (each for each in seen.lines if each[0].name in words)
            found = {alert for alert, text in lines if words[alert.name] in text}
            assert (seen.tone, _names(found)) == (tone, words.keys()), seen
            self._require_agreement(seen)
            return found

        self._expected |= eventually(check)

    def stays_green(self):
        """It only waits and compares. `recovers` fails if a problem was shown."""
        since = time.time()
        eventually(lambda: len(self.tab.polls(since)) >= POLLS_OF_CALM)
        eventually(lambda: self._require_agreement(self.tab.look()))

    def recovers(self):
        """Call it once the fault has ended. It also judges all that the page has shown."""
        self.clients.succeed()
        self._desk.clear()
        polls, failures = self.tab.polls(self._began), self.clients.failures()

        shown = {alert for poll in polls for alert in poll.alerts} - self._expected
        false_alarms = [alert for alert in shown if alert.name not in self._allowed]
        assert not false_alarms, f"the page has shown {false_alarms}"

        failing = [
            poll for poll in polls if failures and failures[0].at < poll.at < failures[-1].at
        ]
        lies = [poll for poll in failing[POLLS_TO_NOTICE:] if poll.tone == "good"]
        assert not lies, f"the page was green at {lies}, while clients got {failures}"

    def _require_agreement(self, seen):
        here = {IN_PROMETHEUS.get(alert, alert) for alert in seen.alerts}
        there = self._desk.prometheus.active()
        implied = FAILING if FAILING & _names(here) else set()
        apart = (_names(here - there) - LATENCY) | (_names(there - here) - implied - self._unasked)
        assert not apart, f"the page has {here}, and Prometheus {there}"
        return True


def _names(alerts):
    return {alert.name for alert in alerts}
