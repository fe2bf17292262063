"""Where the node listens, whom it lets in, and where its results go."""

import ipaddress
import re
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from firstread.core.errors import FirstreadError
from firstread.service.access import is_loopback

AE_TITLE = "FIRSTREAD"
QUIET_SECONDS = 5.0
TITLE_PATTERN = r"[!-\[\]-~](?:[ -\[\]-~]{0,14}[!-\[\]-~])?"
_LOOPBACK = ("127.0.0.0/8", "::1")


class AllowedSender(NamedTuple):
    title: str | None
    """None for any."""
    network: ipaddress.IPv4Network | ipaddress.IPv6Network

    @classmethod
    def parse(cls, given: str) -> "AllowedSender":
        """Anybody can claim an AE title, so it needs an address beside it."""
        title, at, address = given.rpartition("@")
        try:
            if not at or re.fullmatch(TITLE_PATTERN, title):
                return cls(title or None, ipaddress.ip_network(address, strict=False))
        except ValueError:
            pass
        raise FirstreadError(f"--allow-sender {given}: expected [AET@]ADDRESS, such as PACS@10.1.2.3 or 10.1.2.0/24.")


@dataclass(frozen=True)
class TlsFiles:
    certificate: str | None = None
    key: str | None = None
    authority: str | None = None
    """The certificates that those of senders and of the destination must be signed by."""

    def server_context(self) -> ssl.SSLContext | None:
        if not self.certificate:
            return None
        context = self._context(ssl.Purpose.CLIENT_AUTH)
        context.verify_mode = ssl.CERT_REQUIRED if self.authority else ssl.CERT_NONE
        return context

    def client_context(self) -> ssl.SSLContext:
        return self._context(ssl.Purpose.SERVER_AUTH)

    def _context(self, purpose: ssl.Purpose) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(purpose, cafile=self.authority)
            if self.certificate:
                # Without a password, OpenSSL would ask for one at the terminal.
                context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            files = ", ".join(filter(None, (self.certificate, self.key, self.authority)))
            raise FirstreadError(f"TLS needs PEM files, and a key without a password: {files}: {error}.") from None
        return context


@dataclass(frozen=True)
class NodeOptions:
    port: int
    host: str = "127.0.0.1"
    title: str = AE_TITLE
    senders: Sequence[AllowedSender] = ()
    """None named: any on this machine."""
    send_to: str | None = None
    quiet_seconds: float = QUIET_SECONDS
    """A study is read when no image of it has come for this long."""
    tls: TlsFiles = TlsFiles()

    def __post_init__(self) -> None:
        if not re.fullmatch(TITLE_PATTERN, self.title):
            raise FirstreadError("--ae-title needs 1 to 16 ASCII characters, without a backslash.")
        if not is_loopback(self.host) and not self.senders:
            raise FirstreadError(
                f"A DICOM node on {self.host} would let other machines in. "
                "Name those that may send, such as --allow-sender PACS@10.1.2.3."
            )
        if self.tls.key and not self.tls.certificate:
            raise FirstreadError("--dicom-key needs --dicom-cert.")

    @property
    def held_seconds(self) -> float:
        """The wait instead, while a study's sender is still connected or was cut off, and so may have more."""
        return 4 * self.quiet_seconds

    def admits(self, address: str, title: str | None = None) -> bool:
        """Without a title: whether anybody may call from that address."""
        caller = ipaddress.ip_address(address)
        caller = getattr(caller, "ipv4_mapped", None) or caller
        return any(
            caller in sender.network and (title is None or sender.title in (None, title))
            for sender in self.senders or map(AllowedSender.parse, _LOOPBACK)
        )
