"""Firebase ID tokens as credentials. The token's uid is the user id."""

import asyncio
import base64
import json
import os
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import firebase_admin
import orjson
from firebase_admin import auth, credentials
from google.auth.credentials import AnonymousCredentials

from ..model.base import parse_user_id
from ..model.errors import BadInput, Unauthenticated, Unavailable

EMULATOR = "FIREBASE_AUTH_EMULATOR_HOST"
DEADLINE_SECONDS = 5
# A token is used the moment that it is issued, when by our clock it may not be valid yet.
CLOCK_SKEW_SECONDS = 5
INVALID = "The credential is neither a key nor a valid ID token of this server's Firebase project."
NO_CERTIFICATES = "Firebase's signing certificates cannot be fetched. Try again shortly."


class _NoCredentials(credentials.Base):
    """Checking a signature takes only Google's public certificates."""

    def get_credential(self) -> AnonymousCredentials:
        return AnonymousCredentials()


def _user_in(claims: Mapping[str, Any]) -> str:
    """Checks what the library leaves to its caller."""
    if claims.get("auth_time", 0) > time.time() + CLOCK_SKEW_SECONDS:
        raise Unauthenticated(INVALID)
    if claims.get("firebase", {}).get("tenant"):
        # A uid is unique only within its tenant, so this could pass for another user.
        raise Unauthenticated("Users of a Firebase tenant cannot sign in here. Use an account of the project itself.")
    try:
        return parse_user_id(claims["uid"])
    except BadInput as error:
        raise Unauthenticated(f"The Firebase uid {error.message}") from None


class FirebaseTokens:
    def __init__(self, project: str, development: bool) -> None:
        self._project = project
        self._development = development
        if self._would_accept_forgeries():
            raise BadInput(
                f"{EMULATOR} is set, so unsigned and expired tokens would be accepted for any user. Unset it, or set "
                "REMEMBER_DEVELOPMENT=true if this server holds no real data."
            )
        options = {"projectId": project, "httpTimeout": DEADLINE_SECONDS}
        self._client = auth.Client(firebase_admin.App("remember", _NoCredentials(), options))
        # Threads of its own, so that waiting for certificates never holds up callers who have keys.
        self._threads = ThreadPoolExecutor(4, thread_name_prefix="remember-firebase")

    def _would_accept_forgeries(self) -> bool:
        return bool(os.environ.get(EMULATOR)) and not self._development

    async def user_of(self, token: str) -> str:
        # The library reads the variable anew for each token.
        if self._would_accept_forgeries():
            raise Unavailable(f"Firebase tokens cannot be checked while {EMULATOR} is set. The operator must unset it.")
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                claims = await asyncio.wrap_future(
                    self._threads.submit(self._client.verify_id_token, token, clock_skew_seconds=CLOCK_SKEW_SECONDS)
                )
        except auth.ExpiredIdTokenError:
            raise Unauthenticated("The Firebase ID token has expired. Get a new one and try again.") from None
        except (auth.CertificateFetchError, TimeoutError) as error:
            raise Unavailable(NO_CERTIFICATES) from error
        # The last three come from a token's own JSON, which the library reads before it checks the signature.
        except (auth.InvalidIdTokenError, ValueError, TypeError, RecursionError) as error:
            # A proxy may answer in Google's place with a page of its own, which the library blames on the token.
            if isinstance(getattr(error, "cause", None), json.JSONDecodeError):
                raise Unavailable(NO_CERTIFICATES) from error
            raise Unauthenticated(INVALID) from None
        return _user_in(claims)

    async def check(self) -> None:
        """Raises `Unavailable` unless the certificates can be fetched, which a well-formed token brings about."""
        claims = {"aud": self._project, "iss": f"https://securetoken.google.com/{self._project}", "sub": "check"}
        parts = ({"alg": "RS256", "kid": "none"}, claims, {})
        with suppress(Unauthenticated):
            await self.user_of(".".join(base64.urlsafe_b64encode(orjson.dumps(part)).decode() for part in parts))
