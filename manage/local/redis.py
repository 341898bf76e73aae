"""A private Redis server, run from the system's binaries."""

import secrets
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from manage.local.process import Process
from manage.local.system import HOST, find_program, free_port, write_secret

PACKAGES = "`apt-get install redis-server` or `brew install redis`"
INSTALLATIONS = (Path("/opt/homebrew/bin"), Path("/usr/local/bin"))


class Redis(Process):
    """Listens on loopback only. It saves nothing, because the service keeps no promise there."""

    def __init__(self, folder: Path, log: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self._password = secrets.token_hex(16)
        program = find_program("redis-server", PACKAGES, INSTALLATIONS)
        super().__init__("redis", [program, folder / "redis.conf", "--dir", folder], log)

    @property
    def url(self) -> str:
        return f"redis://:{self._password}@{HOST}:{self.port}/0"

    def launch(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # In a file, since every user can read a command line.
        settings = f'bind {HOST}\nport {self.port}\nrequirepass {self._password}\nsave ""\n'
        write_secret(self.folder / "redis.conf", settings)
        super().launch()

    def connect(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, socket_timeout=5, retry=Retry(NoBackoff(), 0))

    def is_ready(self) -> bool:
        try:
            with self.connect() as client:
                return bool(client.ping())
        except redis.RedisError:
            return False
