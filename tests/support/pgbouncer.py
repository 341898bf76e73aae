"""PgBouncer in transaction mode, in front of a private PostgreSQL."""

import os

import psycopg2

from manage.local.process import Process
from manage.local.system import HOST, free_port, write_secret
from tests.support.programs import program


class PgBouncer(Process):
    """Transactions take its server connections in turn, so nothing can rely on a session."""

    def __init__(self, folder, postgres, pool_size):
        self.port, self._postgres = free_port(), postgres
        password = (postgres.folder / "password").read_text()
        write_secret(folder / "users.txt", f'"pin" "{password}"\n')
        lines = f"""
            [databases]
            * = host={HOST} port={postgres.port}
            [pgbouncer]
            listen_addr = {HOST}
            listen_port = {self.port}
            unix_socket_dir =
            auth_type = scram-sha-256
            auth_file = {folder / "users.txt"}
            pool_mode = transaction
            default_pool_size = {pool_size}
            server_round_robin = 1
        """
        (folder / "pgbouncer.ini").write_text("\n".join(map(str.strip, lines.splitlines())))
        user = ["--user=nobody"] if os.geteuid() == 0 else []  # it refuses root
        command = [program("pgbouncer"), *user, folder / "pgbouncer.ini"]
        super().__init__("pgbouncer", command, folder / "pgbouncer.log")

    def url(self, database="postgres"):
        return self._postgres.url(database).replace(f":{self._postgres.port}/", f":{self.port}/")

    def connect(self, database="postgres"):
        return psycopg2.connect(self.url(database), hostaddr=HOST, sslmode="disable")

    def is_ready(self):
        try:
            self.connect().close()
        except psycopg2.OperationalError:
            return False
        return True
