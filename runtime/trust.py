"""The hosts that may receive secrets and values from the environment."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from vowlc.compiler.odcs.servers import Setting
from vowlc.grammar.source import Mistake
from vowlc.records import Record
from vowlc.settings import find_settings

# An allowlist, since drivers read `@`, `,`, `;`, `#`, `%` and non-ASCII letters in ways that change the host.
_AUTHORITY = re.compile(
    r"""(?: (?P<name>[\w-]+(?:\.[\w-]+)*) \.?
          | \[ (?P<ipv6>[\da-f:.]+) \]
          | (?P<bare_ipv6>[\da-f]*:[\da-f]*:[\da-f:.]+) )
        (?P<instance>\\[\w$-]+)? (?: :(?P<port>\d{1,5}) )?""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


class Authority(Record):
    """A host name, an IP address or the directory of a Unix socket."""

    host: str
    port: int | None = None
    instance: str = ""  # SQL Server's, with its backslash.

    @property
    def is_socket(self) -> bool:
        return self.host.startswith("/")

    @property
    def canonical_host(self) -> str:
        if self.is_socket:
            return self.host.rstrip("/")
        if ":" in self.host:
            from ipaddress import IPv6Address

            with suppress(ValueError):
                return str(IPv6Address(self.host))
        return self.host.lower()

    def matches(self, other: Authority) -> bool:
        """Return whether trusting this authority trusts `other`. With no port or instance, it matches any."""
        return (
            self.canonical_host == other.canonical_host
            and self.port in (None, other.port)
            and self.instance.lower() in ("", other.instance.lower())
        )


def parse_authority(text: str) -> Authority | None:
    """Parse `HOST[:PORT]`. A trailing dot is removed, so connect to the result's `host` and not to `text`."""
    if text.startswith("/"):
        return Authority(text)
    if (match := _AUTHORITY.fullmatch(text)) is None:
        return None
    host = match["name"] or match["ipv6"] or match["bare_ipv6"]
    return Authority(host, int(match["port"]) if match["port"] else None, match["instance"] or "")


class Destination(Record):
    """A host that a contract chose."""

    names: tuple[Authority, ...]  # Trusting any of them trusts it. Messages suggest the first.
    setting: Setting  # The key that chose it.

    def is_trusted(self, trusted_hosts: Iterable[str]) -> bool:
        return any(entry.matches(name) for entry in map(_parse_trusted_host, trusted_hosts) for name in self.names)

    def format_advice(self) -> str:
        host = self.names[0].host
        if self.setting.environment_names:
            host = f"HOST` with the host of `{self.setting.template}"
        return f"if you trust it, pass `--trust-host {host}`, or add it to VOWLC_TRUSTED_HOSTS or `trusted_hosts`"

    def create_error(self, credentials: str) -> Mistake:
        cause = f"`{self.setting.template}` is not trusted, and would receive {credentials}"
        return Mistake(cause, self.setting.span, help=self.format_advice())


def create_bucket_destinations(location: Setting, *aliases: str) -> tuple[Destination, ...]:
    """Return the AWS host of the bucket in `location`, or nothing if the user supplied the bucket."""
    if (match := re.fullmatch(r"s3a?://([\w.-]+)(/.*)?", location.text, re.ASCII | re.DOTALL)) is None:
        raise Mistake(f"`{location.template}` is no S3 location", location.span, help="write it as s3://bucket/path")
    if location.is_from_user(*match.span(1)):
        return ()
    hosts = [name for host in ("s3.amazonaws.com", *aliases) for name in (f"{match[1]}.{host}", host)]
    return (Destination(tuple(Authority(host, 443) for host in hosts), location),)


def require_trust(destinations: Iterable[Destination], trusted_hosts: Sequence[str], credentials: str) -> None:
    """Raise `Mistake` for the first untrusted destination. `credentials` describes what it would receive."""
    for destination in destinations:
        if not destination.is_trusted(trusted_hosts):
            raise destination.create_error(credentials)


def collect_trusted_hosts(arguments: Sequence[str]) -> tuple[str, ...]:
    """Return the hosts of `arguments`, of `VOWLC_TRUSTED_HOSTS`, and of the setting `trusted_hosts`."""
    lists = [*arguments, os.environ.get("VOWLC_TRUSTED_HOSTS", ""), *find_settings(Path()).trusted_hosts]
    return tuple(" ".join(lists).replace(",", " ").split())


def _parse_trusted_host(entry: str) -> Authority:
    if authority := parse_authority(re.sub(r"^https?://([^/]*)/?$", r"\1", entry)):
        return authority
    # The entry is not quoted, since it may be a URL with a password.
    raise Mistake("a trusted host is invalid", help="write `HOST` or `HOST:PORT`, with no user, path or wildcard")
