"""The credentials that each driver finds by itself. An engine that is not listed is assumed to have some."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vowlc.runtime.databases.address import Address

# The excepted ones configure only the client, or are overridden by the address.
_LIBPQ_VARIABLE = re.compile(
    r"PG(?!(DATA|BIN|ROOT|HOST|PORT|APPNAME|CLIENTENCODING|CONNECT_TIMEOUT|SSLMODE|SSLROOTCERT)$)[A-Z]+(_[A-Z]+)*"
)
_SPARK_VARIABLE = re.compile(r"SPARK_(USER|CONNECT_AUTH\w+|CONNECT_USER_AGENT)")
# With these, libpq 16 or later answers no authentication request and offers no certificate or Kerberos ticket.
# An older one rejects them.
_ANONYMOUS_LIBPQ_OPTIONS = (("require_auth", "none"), ("sslcertmode", "disable"), ("gssencmode", "disable"))


def describe_credentials(address: Address) -> str | None:
    """Name something of the user's that a login to `address` would send. Return None if it sends nothing."""
    for suffix in ("PASSWORD", "USER", "OPTIONS"):
        if os.environ.get(name := f"VOWLC_{address.engine.upper()}_{suffix}"):
            return name
    finder = _CREDENTIAL_FINDERS.get(address.engine)
    return finder(address) if finder else f"the credentials that the {address.engine} driver finds"


def disable_authentication(address: Address) -> Address:
    """Switch off the sources of credentials that `describe_credentials` cannot enumerate."""
    return replace(address, options=_ANONYMOUS_LIBPQ_OPTIONS) if address.engine in ("postgres", "redshift") else address


def _find_variable(pattern: re.Pattern[str]) -> str | None:
    return next((name for name in sorted(os.environ) if pattern.fullmatch(name) and os.environ[name]), None)


def _find_libpq_credentials(address: Address) -> str | None:
    hosts = address.host.split(",")
    if any(host.startswith("/") for host in hosts):
        return "your identity, through peer authentication"
    with suppress(OSError):
        entries = Path(os.path.expanduser("~/.pgpass")).read_text(errors="replace").splitlines()
        if any(entry.partition(":")[0] in ("*", *hosts) for entry in entries):
            return "a password from ~/.pgpass"
    return _find_variable(_LIBPQ_VARIABLE)


def _find_netrc_credentials(address: Address) -> str | None:
    """Trino's client follows URLs that the server returns, so an entry for any host counts."""
    paths = (os.environ.get("NETRC", ""), "~/.netrc", "~/_netrc")
    return "a password from .netrc" if any(os.path.exists(os.path.expanduser(path)) for path in paths) else None


_CREDENTIAL_FINDERS: dict[str, Callable[[Address], str | None]] = {
    "postgres": _find_libpq_credentials,
    "redshift": _find_libpq_credentials,
    "trino": _find_netrc_credentials,
    "spark": lambda _: _find_variable(_SPARK_VARIABLE),
    "clickhouse": lambda _: None,
}
