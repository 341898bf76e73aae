"""The service as real processes, on a Redis and a broker of their own."""

import json

from manage.local.broker import IDENTITY_TOPIC, Publisher, create_topic
from manage.local.service import ServiceProcess, stop_together
from manage.local.system import HOST, free_port
from tests.support import faults
from tests.support.stack import Stack
from tests.support.waiting import eventually


class LiveStack(Stack):
    """Made by the `live_stack` fixture.

    Processes go by their Procfile names, and a suffix makes another of a kind: "worker-2".
    "postgres", "redis" and "kafka" name the servers, where the stack has them to itself.
    """

    def __init__(self, *shared, redis, servers):
        self._ports = {"web": free_port()}
        super().__init__(*shared, redis_url=redis.url, port=self._ports["web"])
        self.redis = redis
        self.processes = {}
        self._servers = {server.name: server for server in servers}
        self._publisher = Publisher(self.broker.address)

    def __getitem__(self, name):
        return self._servers.get(name) or self.processes[name]

    def start(self, *names):
        """Start or restart them side by side, and wait until they work."""
        for name in names:
            self.launch(name)
        for name in names:
            self[name].wait_ready()

    def launch(self, name):
        if name not in self._servers:
            self._declare(name)
        self[name].launch()

    def stop(self, *names):
        stop_together([self[name] for name in names])

    def kill(self, name):
        faults.kill(self[name])

    def pause(self, name):
        faults.pause(self[name])

    def resume(self, name):
        faults.resume(self[name])

    def move_to(self, postgres):
        super().move_to(postgres)
        self._servers["postgres"] = postgres

    def until(self, check):
        """Wait for the processes to make `check` true, and return what it gives."""
        __tracebackhide__ = True
        return eventually(check)

    def logs(self):
        """All that our processes have logged. For one run, parsed: `stack["web"].records()`."""
        return "".join(each.log.read_text(errors="replace") for each in self.processes.values())

    def url_of(self, name):
        return f"http://{HOST}:{self._ports[name]}"

    def create_topics(self):
        create_topic(self.broker.address, IDENTITY_TOPIC)
        self.run("topics", "create")

    def publish(self, event):
        """Publish an event made by `user_upserted` or `user_blocked` of manage.local.identity."""
        self.publish_raw(event["AggregateId"], json.dumps(event).encode())

    def publish_raw(self, key, value):
        """Put any bytes, or None for a tombstone, on identity's topic."""
        self._publisher.publish(self.topic(IDENTITY_TOPIC), key, value)

    def close(self):
        for server in self._servers.values():
            if server.is_running:
                faults.resume(server)
        self.stop(*self.processes)
        self._publisher.close()
        self.disconnect()

    def _declare(self, name):
        kind = name.partition("-")[0]
        if name not in self.processes:
            self.processes[name] = ServiceProcess(name, [kind], self.folder / "logs", {})
        port = {"PORT": self._ports.setdefault(name, free_port())} if kind == "web" else {}
        self.processes[name].env = self.environment(port)
