"""Stands in for Firebase Auth: signs real RS256 ID tokens, and serves its certificate on loopback as Google does."""

import json
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

PROJECT = "remember-test"


def new_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def certificate(key):
    name, now = x509.Name.from_rfc4514_string("CN=securetoken"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


class Issuer:
    def __init__(self):
        self.key = new_key()
        self.status = 200
        self.page = None
        self.fetches = 0
        self.answering = threading.Event()
        self.answering.set()

    def token(self, user="ann", *, key=None, algorithm="RS256", kid="current", **changes):
        now = int(time.time())
        claims = {"iss": f"https://securetoken.google.com/{PROJECT}", "aud": PROJECT, "sub": user}
        claims |= {"iat": now, "auth_time": now, "exp": now + 3600} | changes
        return jwt.encode(claims, None if algorithm == "none" else key or self.key, algorithm, {"kid": kid})


@contextmanager
def running_issuer():
    """While it runs, a `FirebaseTokens` made in this process fetches its certificates from here."""
    issuer = Issuer()

    class Certificates(BaseHTTPRequestHandler):
        def do_GET(self):
            issuer.fetches += 1
            issuer.answering.wait()
            body = issuer.page or json.dumps({"current": certificate(issuer.key)}).encode()
            self.send_response(issuer.status)
            self.send_header("Cache-Control", "public, max-age=3600")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Certificates) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr("firebase_admin._token_gen.ID_TOKEN_CERT_URI", f"http://127.0.0.1:{server.server_port}/")
        patch.setenv("NO_GCE_CHECK", "true")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.delenv("FIREBASE_AUTH_EMULATOR_HOST", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield issuer
        finally:
            issuer.answering.set()
            server.shutdown()
