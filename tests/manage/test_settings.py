"""A missing or wrong setting stops the process with one line that names it and shows no value."""

import os
import subprocess

import pytest

from manage.local.service import PIN_PROFILE, PROCESSES, local_settings
from manage.local.system import HOST, free_port
from manage.settings import BadSetting, read_settings
from tests.support.stack import clean_environment

SECRET = "s3cr3t"
REQUIRED = [
    "DATABASE_URL",
    "REDIS_URL",
    "KAFKA_BOOTSTRAP_SERVERS",
    "PIN_KEYS",
    "PIN_JWKS",
    "PIN_JWT_ISSUER",
    "PIN_JWT_AUDIENCE",
    "PIN_HANDBOOK_URL",
    "PIN_STORAGE_URL",
    "PIN_DEPLOYMENT",
]
WRONG = [
    ("DATABASE_URL", f"mysql://pin:{SECRET}@{HOST}/pin"),
    ("REDIS_URL", f"http://:{SECRET}@{HOST}"),
    ("REDIS_URL", f"redis://pin:{SECRET}"),
    ("KAFKA_SECURITY_PROTOCOL", SECRET),
    ("KAFKA_SASL_PASWORD", SECRET),
    ("PIN_REDIS_CHECK_CERTIFICATE", SECRET),
    ("SSL_CERT_FILE", f"/missing/{SECRET}.pem"),
    ("KAFKA_PREFIX", f"{SECRET}/"),
    ("PORT", SECRET),
    ("PORT", "65536"),
    ("PIN_JWKS", f"/missing/{SECRET}.json"),
    ("PIN_SERVICES", f"crm, {SECRET}я"),
    ("PIN_SERVICES", f"crm {SECRET}"),
    ("PIN_HANDBOOK_URL", SECRET),
    ("PIN_HANDBOOK_URL", f"http://[{SECRET}]"),
    ("PIN_STORAGE_URL", f"ftp://pin:{SECRET}@{HOST}"),
    ("PIN_STORAGE_URL", f"s3://[{SECRET}]"),
    ("PIN_PUBLIC_URL", f"{SECRET}.example.com"),
    ("PIN_DEPLOYMENT", f"../{SECRET}"),
    ("PIN_KYC_RETENTION_YEARS", "0"),
    ("PIN_DRAWING_SLOTS", "0"),
    ("PIN_CORS_ORIGINS", "*"),
    ("PIN_FRAME_ORIGINS", "https://*.example.com"),
    ("PIN_FRAME_ORIGINS", f"https://{SECRET}.example.com;script-src"),
    ("PIN_CONSENT_URL", f"javascript:{SECRET}"),
    ("PIN_CORS_ORIGINS", f"https://app.example.com/{SECRET}"),
    ("PIN_CORS_ORIGINS", f"https://[{SECRET}]"),
    ("PIN_RATE_LIMIT", "0"),
    ("PIN_MAX_BODY_BYTES", "64 KiB"),
    ("PIN_COMMAND_WAIT", "nan"),
    ("PIN_COMMAND_WAIT", "-1"),
    ("PIN_VERIFICATION_ENABLED", SECRET),
]


@pytest.fixture
def usable(tmp_path):
    (tmp_path / "jwks.json").touch()
    (tmp_path / "storage").mkdir()
    unused = f"{HOST}:{free_port()}"
    return clean_environment() | local_settings(
        tmp_path,
        database=f"postgresql://pin:{SECRET}@{unused}/pin",
        redis=f"redis://:{SECRET}@{unused}",
        kafka=unused,
        port=free_port(),
    )


@pytest.fixture
def read(usable, monkeypatch):
    def with_changes(**changes):
        changed = {name: value for name, value in (usable | changes).items() if value is not None}
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", changed)
            return read_settings()

    return with_changes


def assert_names_only(name, value, message):
    assert name in message
    assert len(message.splitlines()) == 1
    assert SECRET not in message
    assert len(value) < 5 or value not in message


def test_the_defaults_are_the_documented_ones(read):
    settings = read()

    limits = settings.limits
    assert (limits.body_bytes, limits.nesting, limits.command_wait) == (64 * 1024, 16, 3)
    assert (limits.requests_per_minute, limits.parked_per_account) == (600, 50)
    assert (settings.cors_origins, settings.verification_enabled) == ([], True)
    assert SECRET not in repr(settings)


@pytest.mark.parametrize("name", REQUIRED)
def test_a_required_setting_has_no_fallback(read, name):
    for missing in None, " ":
        with pytest.raises(BadSetting, match=f"{name} is not set"):
            read(**{name: missing})


@pytest.mark.parametrize(("name", "value"), WRONG)
def test_a_wrong_setting_is_named_without_its_value(read, name, value):
    with pytest.raises(BadSetting) as refusal:
        read(**{name: value})
    assert_names_only(name, value, refusal.value.message)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KAFKA_URL", f"{SECRET}:9096"),
        ("KAFKA_URL", f"kafka+ssl://pin:{SECRET}@{HOST}:9096"),
        ("KAFKA_URL", f"kafka+ssl://{SECRET}:9096,kafka://{SECRET}:9092"),
        ("KAFKA_CLIENT_CERT_KEY", SECRET),
    ],
)
def test_a_platforms_wrong_kafka_setting_is_named_unless_ours_replace_it(read, name, value):
    platform = {"KAFKA_URL": f"kafka+ssl://{HOST}:9096", name: value}

    with pytest.raises(BadSetting) as refusal:
        read(KAFKA_BOOTSTRAP_SERVERS=None, **platform)

    assert_names_only(name, value, refusal.value.message)
    assert read(**platform).kafka == read().kafka


@pytest.mark.parametrize("group", ["ours", "tenant.ours"])
def test_a_named_group_has_the_prefix_once(read, group):
    assert read(KAFKA_PREFIX="tenant.", KAFKA_GROUP_ID=group).kafka.group == "tenant.ours"


def test_a_client_id_turns_on_signing_in_at_the_tokens_issuer(read):
    issuer = "https://ID.example.com:8443/realms/staff"
    assert read(PIN_JWT_ISSUER=issuer).sign_in is None

    sign_in = read(
        PIN_JWT_ISSUER=issuer,
        PIN_OIDC_CLIENT_ID=" staff ",
        PIN_OIDC_SCOPE="offline_access, openid pin-profile",
        PIN_OIDC_PARAMETERS="audience=https://api.example.com/",
        PIN_OIDC_ORIGINS="https://tokens.example.com/",
    ).sign_in

    assert (sign_in.issuer, sign_in.client_id) == (issuer, "staff")
    assert sign_in.scope == "openid offline_access pin-profile"
    assert sign_in.parameters == {"audience": "https://api.example.com/"}
    assert sign_in.origins == ["https://id.example.com:8443", "https://tokens.example.com"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PIN_OIDC_CLIENT_ID", " "),
        ("PIN_OIDC_ISSUER", f"http://{SECRET}.example.com"),
        ("PIN_OIDC_ISSUER", f"http://localhost.{SECRET}.example.com"),
        ("PIN_OIDC_ISSUER", f"https://id.example.com;{SECRET}"),
        ("PIN_OIDC_ORIGINS", f"http://{SECRET}.example.com"),
        ("PIN_OIDC_PARAMETERS", SECRET),
    ],
)
def test_a_wrong_setting_of_signing_in_is_named_without_its_value(read, name, value):
    right = {"PIN_OIDC_CLIENT_ID": "staff", "PIN_OIDC_ISSUER": "https://id.example.com"}

    with pytest.raises(BadSetting) as refusal:
        read(**right | {name: value})
    assert_names_only(name, value, refusal.value.message)


def test_a_bucket_needs_the_public_address(read):
    with pytest.raises(BadSetting, match="PIN_PUBLIC_URL is not set"):
        read(PIN_STORAGE_URL="s3://scans/profile", PIN_PUBLIC_URL=None)
    assert read(PIN_PUBLIC_URL=None).public_url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("services", [None, " ", ","])
def test_only_web_needs_the_list_of_services(new_stack, services):
    stack = new_stack(env={"PIN_SERVICES": services}, started=False)

    ended = stack.run("web", check=False)

    assert (ended.returncode, "PIN_SERVICES is not set" in ended.stderr) == (1, True)
    stack.run("remind")


@pytest.mark.live
@pytest.mark.parametrize("process", [*PROCESSES, "migrate"])
def test_every_process_stops_with_that_line_alone(usable, process):
    name, value = WRONG[0]
    result = subprocess.run(
        [*PIN_PROFILE, process],
        env=usable | {name: value},
        capture_output=True,
        text=True,
        timeout=60,
    )

    assert result.returncode == 1
    assert_names_only(name, value, result.stdout + result.stderr)
