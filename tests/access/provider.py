"""An OpenID provider on loopback, with one client. It insists on PKCE and on the client's secret.

oidc-provider-mock would do, but its last release for Python 3.11 fails with today's Authlib.
"""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "console", "client-secret"
_FORM = "<form method=post><input name=sub aria-label=Subject><button>Allow</button></form>"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.published_key = RSAKey.generate_key(auto_kid=True)
        self.reset()

    def reset(self):
        self.signing_key = self.published_key
        self.claims = {}  # of the next ID token
        self.userinfo = {}
        self.public_client = False
        self.codes = {}
        self.subjects = {}  # by access token

    def authorize(self, asked, subject):
        """Where the browser goes back to. No subject means that the user said no."""
        assert (asked["client_id"], asked["response_type"]) == (CLIENT_ID, "code")
        assert "openid" in asked["scope"].split()
        code = secrets.token_hex()
        self.codes[code] = asked, subject
        answer = {"code": code} if subject else {"error": "access_denied"}
        return f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}"

    def redeem(self, form, authorization):
        basic = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        named = form.get("client_id") == CLIENT_ID and not authorization
        if not (named if self.public_client else authorization == f"Basic {basic}"):
            return 401, {"error": "invalid_client"}
        asked, subject = self.codes.pop(form["code"])
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        proof = ("S256", base64.urlsafe_b64encode(digest).decode().rstrip("="))
        proven = proof == (asked["code_challenge_method"], asked["code_challenge"])
        if not proven or form["redirect_uri"] != asked["redirect_uri"]:
            return 400, {"error": "invalid_grant"}
        now, access = int(time.time()), secrets.token_hex()
        self.subjects[access] = subject
        claims = {"iss": self.url, "sub": subject, "aud": CLIENT_ID, "nonce": asked["nonce"]}
        claims |= {"iat": now, "exp": now + 300, **self.claims}
        header = {"alg": "RS256", "kid": self.published_key.kid}
        signed = jwt.encode(header, claims, self.signing_key)
        return 200, {"token_type": "Bearer", "access_token": access, "id_token": signed}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        match self.path.partition("?")[0]:
            case "/.well-known/openid-configuration":
                names = ["authorization_endpoint", "token_endpoint", "userinfo_endpoint"]
                places = {name: f"{provider.url}/{name}" for name in [*names, "jwks_uri"]}
                self._json(200, {"issuer": provider.url, **places})
            case "/jwks_uri":
                self._json(200, {"keys": [provider.published_key.as_dict(private=False)]})
            case "/userinfo_endpoint":
                subject = provider.subjects[self.headers["Authorization"].removeprefix("Bearer ")]
                self._json(200, {"sub": subject, **provider.userinfo})
            case "/authorization_endpoint":
                self._send(200, {"Content-Type": "text/html"}, _FORM)
            case _:
                self._send(404, {})

    def do_POST(self):
        path, _, query = self.path.partition("?")
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if path == "/token_endpoint":
            self._json(*self.server.redeem(form, self.headers["Authorization"]))
        else:
            back = self.server.authorize(dict(parse_qsl(query)), form.get("sub"))
            self._send(302, {"Location": back})

    def _json(self, status, body):
        self._send(status, {"Content-Type": "application/json"}, json.dumps(body))

    def _send(self, status, headers, body=""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())


@contextmanager
def running():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.05], daemon=True).start()
        yield provider
        provider.shutdown()
