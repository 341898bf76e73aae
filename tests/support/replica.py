"""A streaming replica of a stack's private PostgreSQL, and failing over to it."""

import shutil
import subprocess
from contextlib import contextmanager

from manage.local.system import HOST
from tests.support.waiting import eventually


@contextmanager
def replicated(stack, *, synchronous=False):
    """Puts both servers into the stack's DATABASE_URL, so start its processes afterwards."""
    primary = stack.postgres
    replica = type(primary)(stack.folder / "replica", stack.folder / "replica.log")
    pair = Pair(stack, replica, synchronous)
    try:
        pair.rejoin()
        stack.env["DATABASE_URL"] = address(stack.database, primary, replica)
        yield pair
    finally:
        replica.stop()


def address(database, *servers):
    """One URL for these servers, in this order."""
    hosts = ",".join(f"{HOST}:{server.port}" for server in servers)
    return servers[0].url(database).replace(f"{HOST}:{servers[0].port}", hosts)


class Pair:
    """`stack.postgres`, `stack.sql` and `stack["postgres"]` follow the primary."""

    def __init__(self, stack, replica, synchronous):
        self._stack, self._is_synchronous = stack, synchronous
        self.primary, self.replica = stack.postgres, replica

    def await_replay(self):
        [(written,)] = self.primary.sql("SELECT pg_current_wal_lsn()")
        eventually(lambda: self.replica.sql("SELECT pg_last_wal_replay_lsn() >= %s", written)[0][0])

    def promote(self):
        """The two change names. Kill, freeze or stop the primary first: this leaves it alone."""
        assert self.replica.sql("SELECT pg_promote(true, 120)") == [(True,)]
        self.primary, self.replica = self.replica, self.primary
        self._stack.move_to(self.primary)

    def rejoin(self):
        """Make the replica anew from the primary, such as the old primary after `promote`."""
        self.replica.stop()
        self._copy_primary()
        self.replica.start()
        if self._is_synchronous:
            configure(self.primary, "synchronous_standby_names", "*")
        wanted = [("streaming", "sync" if self._is_synchronous else "async")]
        state = "SELECT state, sync_state FROM pg_stat_replication"
        eventually(lambda: self.primary.sql(state) == wanted)

    def _copy_primary(self):
        primary, folder = self.primary, self.replica.folder
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        shutil.copy(primary.folder / "password", folder)
        options = "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest"
        places = f"--dbname={primary.url()}", f"--pgdata={folder / 'data'}"
        command = [primary.binaries / "pg_basebackup", *options, *places]
        subprocess.run(command, env=primary.env, check=True)
        with (folder / "data/postgresql.auto.conf").open("a") as settings:
            settings.write("synchronous_standby_names = ''\n")  # once promoted, it is alone
        owner = (primary.folder / "data").stat()
        subprocess.run(["chown", "-R", f"{owner.st_uid}:{owner.st_gid}", folder], check=True)


def configure(server, name, value):
    """Change a setting of the running server, for its open sessions too."""
    server.sql(f"ALTER SYSTEM SET {name} = %s", value)
    server.sql("SELECT pg_reload_conf()")
    eventually(lambda: server.sql(f"SHOW {name}") == [(value,)])
