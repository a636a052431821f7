"""A campus's own certificate authority and outgoing proxy, for stand-ins on loopback."""

import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def certify(stand_in, folder):
    """Move the stand-in to https under a certificate that it signed itself, and return that certificate's file."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Simulated campus")
    now, day, pem = datetime.now(UTC), timedelta(days=1), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    public, private = folder / "campus.pem", folder / "campus.key"
    public.write_bytes(certificate.public_bytes(pem))
    private.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(public, private)
    stand_in.server.socket = context.wrap_socket(stand_in.server.socket, server_side=True)
    stand_in.url = stand_in.url.replace("http:", "https:")
    return public


def use_proxy(monkeypatch, address):
    for name, value in {"http_proxy": address, "https_proxy": address, "no_proxy": "nowhere.invalid"}.items():
        monkeypatch.setenv(name, value)


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"
