"""A Redis that speaks only TLS, with a self-signed certificate as on Heroku."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from urllib.parse import urlencode

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from manage.local.redis import Redis
from manage.local.system import HOST


class TlsRedis(Redis):
    def __init__(self, folder):
        super().__init__(folder, folder / "redis.log")
        self.certificate, key = folder / "certificate.pem", folder / "key.pem"
        write_certificate(self.certificate, key)
        self.command = [
            *self.command,
            *("--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"),
            *("--tls-cert-file", self.certificate, "--tls-key-file", key),
        ]

    @property
    def url(self):
        return self.url_with(ssl_ca_certs=self.certificate)

    def url_with(self, **options):
        """With no database number, as platforms hand it out."""
        plain = super().url.removeprefix("redis://").removesuffix("/0")
        return f"rediss://{plain}?{urlencode(options, safe='/')}".removesuffix("?")


def write_certificate(path, key_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "specimen")])
    validity = now - timedelta(hours=1), now + timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), *validity
        )
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(HOST))]), False)
        .sign(key, hashes.SHA256())
    )
    path.write_bytes(certificate.public_bytes(Encoding.PEM))
    key_path.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
