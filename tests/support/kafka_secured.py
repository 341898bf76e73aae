"""A Kafka with TLS and ACLs, shared by tenants that each have a prefix and a user."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from uuid import uuid4

from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from confluent_kafka.cimpl import NewTopic
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from contracts.events import topics
from infra.kafka import GROUP
from manage.local.broker import IDENTITY_TOPIC
from manage.local.system import HOST, free_port
from tests.support.kafka import ApacheKafka

# What docs/deployment.md asks for.
RIGHTS = {
    "read": [("topic", IDENTITY_TOPIC, "read")],
    "join": [("group", GROUP, "read")],
    "write": [("topic", name, "write") for name in topics()],
}


class Certificate:
    """With no `issuer` it is an authority. `pem` and `key_pem` are text."""

    def __init__(self, name, issuer=None, host=None):
        self.key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        signer, validity = issuer or self, (now - timedelta(hours=1), now + timedelta(days=1))
        builder = x509.CertificateBuilder(
            signer.name, self.name, self.key.public_key(), x509.random_serial_number(), *validity
        ).add_extension(x509.BasicConstraints(issuer is None, None), True)
        if host:
            builder = builder.add_extension(x509.SubjectAlternativeName([host]), False)
        self.pem = builder.sign(signer.key, hashes.SHA256()).public_bytes(Encoding.PEM).decode()
        key = self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        self.key_pem = key.decode()


class SecuredKafka(ApacheKafka):
    """The test may do anything at `address`. `scram_address` wants TLS and a password.

    `heroku_address` wants a client's certificate, and shows one that is for another host.
    """

    def __init__(self, folder):
        self.scram_address, self.heroku_address = (f"{HOST}:{free_port()}" for _ in range(2))
        self.authority, self.authority_file = Certificate("authority"), folder / "authority.pem"
        self.authority_file.write_text(self.authority.pem)
        super().__init__(folder)

    def _settings(self):
        usual = super()._settings()
        secured = f"SASL_SSL://{self.scram_address},SSL://{self.heroku_address}"
        login = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        own_host, other_host = x509.IPAddress(ip_address(HOST)), x509.DNSName("other.invalid")
        return usual | {
            "listeners": f"{usual['listeners']},{secured}",
            "listener.security.protocol.map": (
                "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL"
            ),
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": login,
            "listener.name.sasl_ssl.ssl.keystore.location": self._keystore("own", own_host),
            "listener.name.ssl.ssl.keystore.location": self._keystore("other", other_host),
            "listener.name.ssl.ssl.client.auth": "required",
            "ssl.keystore.type": "PEM",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.authority_file,
        }

    def _keystore(self, name, host):
        certificate, path = Certificate(name, self.authority, host), self.folder / f"{name}.pem"
        path.write_text(certificate.key_pem + certificate.pem)
        return path


class Tenant:
    """It begins with no topics and no rights."""

    def __init__(self, kafka):
        self.kafka, self.name, self.password = kafka, f"tenant-{uuid4().hex[:8]}", uuid4().hex
        self.prefix, self._user = f"{self.name}.", None

    def with_scram(self):
        """Make its user, and give its settings."""
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        user = UserScramCredentialUpsertion(self.name, scram, self.password.encode())
        self.kafka.ask("alter_user_scram_credentials", [user])
        return self.scram_settings()

    def scram_settings(self):
        self._user = f"User:{self.name}"
        return {
            "KAFKA_BOOTSTRAP_SERVERS": self.kafka.scram_address,
            "KAFKA_SECURITY_PROTOCOL": "SASL_SSL",
            "KAFKA_SASL_MECHANISM": "SCRAM-SHA-512",
            "KAFKA_SASL_USERNAME": self.name,
            "KAFKA_SASL_PASSWORD": self.password,
            "KAFKA_SSL_CA_LOCATION": str(self.kafka.authority_file),
            "KAFKA_PREFIX": self.prefix,
        }

    def as_on_heroku(self):
        """While Heroku changes its authority, it gives both."""
        self._user, client = f"User:CN={self.name}", Certificate(self.name, self.kafka.authority)
        return {
            "KAFKA_BOOTSTRAP_SERVERS": None,
            "KAFKA_URL": ",".join([f"kafka+ssl://{self.kafka.heroku_address}"] * 2),
            "KAFKA_TRUSTED_CERT": Certificate("former authority").pem + self.kafka.authority.pem,
            "KAFKA_CLIENT_CERT": client.pem,
            "KAFKA_CLIENT_CERT_KEY": client.key_pem,
            "KAFKA_PREFIX": self.prefix,
        }

    def create_topics(self):
        names = [IDENTITY_TOPIC, *topics()]
        self.kafka.ask("create_topics", [NewTopic(self.prefix + name, 3) for name in names])

    def allow(self, *rights):
        self.kafka.ask("create_acls", self._bindings(AclBinding, rights))

    def forbid(self, *rights):
        self.kafka.ask("delete_acls", self._bindings(AclBindingFilter, rights))

    def _bindings(self, kind, rights):
        return [
            kind(resource, self.prefix + name, "literal", self._user, "*", operation, "allow")
            for right in rights
            for resource, name, operation in RIGHTS[right]
        ]
