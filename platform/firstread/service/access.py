"""Who may call the service: whoever holds its token, or where it has none, this machine alone."""

import hashlib
import hmac
import ipaddress
import os
from http import HTTPStatus

from starlette.requests import HTTPConnection

from firstread.core.errors import FirstreadError
from firstread.service.replies import Reply, problem

TOKEN_VARIABLE = "FIRSTREAD_API_TOKEN"
MIN_TOKEN_CHARACTERS = 16
_MAKE_TOKEN = f"export {TOKEN_VARIABLE}=$(openssl rand -hex 32)"


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def configured_token_digest() -> str | None:
    """Only a digest of the token travels through Ray, which keeps and shows a deployment's arguments."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token:
        return None
    if len(token) < MIN_TOKEN_CHARACTERS or not all("!" <= character <= "~" for character in token):
        raise FirstreadError(
            f"{TOKEN_VARIABLE} needs {MIN_TOKEN_CHARACTERS} or more ASCII characters, without spaces: {_MAKE_TOKEN}"
        )
    return digest(token)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def check_binding(host: str | None, token_digest: str | None) -> None:
    if token_digest is None and not is_loopback(host):
        raise FirstreadError(
            f"Serving on {host} would let other machines in, which needs an API token. "
            f"Serve on 127.0.0.1, or first: {_MAKE_TOKEN}"
        )


def denial(request: HTTPConnection, token_digest: str | None) -> Reply | None:
    """The reply to a caller who may not come in, or None for one who may."""
    if token_digest is not None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(digest(token.strip()), token_digest):
            return None
        return problem(HTTPStatus.UNAUTHORIZED, "Send the service's API token as 'Authorization: Bearer TOKEN'.")
    # A web page from elsewhere also calls from this machine; its Host or Origin gives it away.
    own_page = request.headers.get("origin") in (None, f"{request.url.scheme}://{request.url.netloc}")
    if request.client and is_loopback(request.client.host) and is_loopback(request.url.hostname) and own_page:
        return None
    return problem(
        HTTPStatus.FORBIDDEN, f"Without {TOKEN_VARIABLE}, the service answers only its own machine, at 127.0.0.1."
    )
