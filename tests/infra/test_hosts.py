"""Addresses of PostgreSQL: several hosts, and TLS."""

import os
import socket

import pytest

from contracts.errors import DatabaseUnavailable
from infra.database import db, transaction
from manage.local.system import HOST, free_port
from tests.support.factory import QuickPostgres, running
from tests.support.inprocess import opened
from tests.support.redis_tls import write_certificate
from tests.support.replica import configure

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """A second server. It offers TLS, with a certificate for our loopback address."""
    folder = tmp_path_factory.mktemp("other")
    with running(QuickPostgres(folder / "server", folder / "postgres.log")) as server:
        data = server.folder / "data"
        write_certificate(data / "server.crt", data / "server.key")
        os.chown(data / "server.key", data.stat().st_uid, data.stat().st_gid)
        (data / "server.key").chmod(0o600)
        configure(server, "ssl", "on")
        yield server


def with_ports(server, *ports):
    hosts = ",".join(f"{HOST}:{port}" for port in ports)
    return server.url().replace(f"{HOST}:{server.port}", hosts)


def asked(query):
    with transaction(read_only=True):
        return db.execute_sql(query).fetchone()[0]


def port_reached():
    return asked("SELECT inet_server_port()")


def test_a_closed_and_a_silent_host_are_passed_over_and_not_waited_for_again(postgres):
    with socket.create_server((HOST, 0)) as silent:
        ports = free_port(), silent.getsockname()[1], postgres.port
        with opened(with_ports(postgres, *ports) + "?connect_timeout=2"):
            assert port_reached() == postgres.port
            silent.accept()[0].close()

            db.close()

            assert port_reached() == postgres.port
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_a_reader_leaves_a_host_that_turns_read_only_for_one_that_takes_writes(postgres, other):
    password = (postgres.folder / "password").read_text()
    other.sql("CREATE ROLE twin LOGIN PASSWORD %s", password)
    postgres.sql("CREATE ROLE twin LOGIN PASSWORD %s", password)
    with opened(with_ports(postgres, other.port, postgres.port).replace("//pin:", "//twin:")):
        assert port_reached() == other.port
        other.sql("ALTER ROLE twin SET default_transaction_read_only = on")
        db.execute_sql("SET default_transaction_read_only = on")  # as a reload would

        with pytest.raises(DatabaseUnavailable):
            port_reached()

        assert port_reached() == postgres.port


IS_ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"


def test_a_platforms_bare_address_takes_tls_only_where_it_is_offered(postgres, other):
    for server, is_encrypted in (other, True), (postgres, False):
        with opened(server.url().replace("postgresql:", "postgres:")):
            assert asked(IS_ENCRYPTED) is is_encrypted


def test_required_tls_never_falls_back(postgres):
    with opened(postgres.url() + "?sslmode=require"), pytest.raises(DatabaseUnavailable):
        port_reached()


def test_a_full_check_refuses_another_name_and_another_authority(other, tmp_path, monkeypatch):
    monkeypatch.setenv("PGSSLMODE", "verify-full")
    monkeypatch.setenv("PGSSLROOTCERT", str(other.folder / "data/server.crt"))
    write_certificate(tmp_path / "stranger.crt", tmp_path / "stranger.key")
    with opened(other.url()):
        assert asked(IS_ENCRYPTED)

    for url in (
        other.url().replace(HOST, "localhost"),
        f"{other.url()}?sslrootcert={tmp_path / 'stranger.crt'}",
    ):
        with opened(url), pytest.raises(DatabaseUnavailable):
            port_reached()
