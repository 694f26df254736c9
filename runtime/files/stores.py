"""Connects to S3 or Azure storage.

Credentials come from environment variables alone: nothing asks an instance's metadata service for them.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

from vowlc.compiler.odcs.servers import Server, Setting
from vowlc.grammar.source import Mistake
from vowlc.records import Record, replace
from vowlc.redaction import register_secret
from vowlc.runtime.connection import Connection, ConnectionOptions
from vowlc.runtime.files.paths import DataPath
from vowlc.runtime.trust import Authority, Destination, create_bucket_destinations, parse_authority, require_trust

_ENDPOINT = re.compile(r"(?:(?P<scheme>https?)://)?(?P<authority>[^/]+)(/.*)?", re.IGNORECASE)
_METADATA_SWITCH = "AWS_EC2_METADATA_DISABLED"
_METADATA_SWITCH_LOCK = Lock()
_AZURE_FORMS = (
    r"abfss?://(?P<container>[^@/]+)@(?P<account>[a-z0-9]+)\.(dfs|blob)\.core\.windows\.net(?P<path>/.*)?",
    r"(az|abfss?|https)://(?P<account>[a-z0-9]+)\.(dfs|blob)\.core\.windows\.net/(?P<container>[^/]+)(?P<path>/.*)?",
    r"http://(?P<host>127\.0\.0\.1|localhost):(?P<port>\d+)/(?P<account>\w+)/(?P<container>[^/]+)(?P<path>/.*)?",
    r"(az|azure|abfss?)://(?P<container>[a-z0-9-]+)(?P<path>/.*)?",
)


class Store(Record):
    type: str  # `s3` or `azure`.
    data: DataPath
    location: Setting
    endpoint: Setting

    @property
    def tables(self) -> Sequence[str]:
        return ()

    def connect(self, options: ConnectionOptions) -> Connection:
        filesystem, path = self._open_s3(options) if self.type == "s3" else self._open_azure(options)
        from vowlc.runtime.files.mirror import Mirror

        return Mirror(filesystem, replace(self.data, path=path.strip("/")), options.timeout)

    def _open_s3(self, options: ConnectionOptions) -> tuple[Any, str]:
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
        destinations = create_bucket_destinations(self.location, f"s3.{region}.amazonaws.com")
        arguments: dict[str, Any] = {"region": region, "request_timeout": options.timeout}
        if (endpoint := self.endpoint if self.endpoint.text else self._read_endpoint_variable()).text:
            scheme, authority, is_from_user = _parse_endpoint(endpoint)
            destinations = () if is_from_user else (Destination((authority,), endpoint),)
            host = f"[{authority.host}]" if ":" in authority.host else authority.host
            port = "" if authority.port == {"http": 80, "https": 443}[scheme] else f":{authority.port}"
            arguments |= {"scheme": scheme, "endpoint_override": host + port}
        key, secret, token = map(_read_secret, ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"))
        if key and secret:
            require_trust(destinations, options.trusted_hosts, "your AWS credentials")
            arguments |= {"access_key": key, "secret_key": secret, "session_token": token or None}
        else:
            for name in (*self.location.environment_names, *self.endpoint.environment_names):
                require_trust(destinations, options.trusted_hosts, name)
            arguments["anonymous"] = True
        from pyarrow.fs import AwsStandardS3RetryStrategy, S3FileSystem

        if options.timeout is not None:  # The process cannot exit while the SDK is retrying.
            arguments |= {"connect_timeout": options.timeout, "retry_strategy": AwsStandardS3RetryStrategy(2)}
        with _disable_instance_metadata():
            return S3FileSystem(**arguments), self.location.text.partition("://")[2]

    def _read_endpoint_variable(self) -> Setting:
        url = _read_secret("AWS_ENDPOINT_URL")
        return Setting(url, "${AWS_ENDPOINT_URL}", self.location.span, user_ranges=((0, len(url)),))

    def _open_azure(self, options: ConnectionOptions) -> tuple[Any, str]:
        match = next(filter(None, (re.fullmatch(form, self.location.text, re.ASCII) for form in _AZURE_FORMS)), None)
        if match is None:
            help = "write it as abfss://container@account.dfs.core.windows.net/path"
            raise Mistake(f"`{self.data.label}` is no Azure location", help=help)
        url = match.groupdict("")
        if not (account := url.get("account") or _read_secret("AZURE_STORAGE_ACCOUNT")):
            raise Mistake(f"`{self.data.label}` names no storage account", help="set AZURE_STORAGE_ACCOUNT")
        principal = ("tenant_id", "client_id", "client_secret")
        identities = [
            {"account_key": _read_secret("AZURE_STORAGE_KEY")},
            {"sas_token": _read_secret("AZURE_STORAGE_SAS_TOKEN")},
            {name: _read_secret(f"AZURE_{name.upper()}") for name in principal},
        ]
        if not (arguments := next((identity for identity in identities if all(identity.values())), None)):
            help = "set AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN, or AZURE_TENANT_ID, _CLIENT_ID and _CLIENT_SECRET"
            raise Mistake(f"there are no credentials for `{self.data.label}`", help=help)
        require_trust(self._list_azure_destinations(match), options.trusted_hosts, "your Azure credentials")
        if host := url.get("host"):
            for service in ("blob", "dfs"):
                authority = f"{host}:{url['port']}"
                arguments |= {f"{service}_storage_authority": authority, f"{service}_storage_scheme": "http"}
        from pyarrow.fs import AzureFileSystem

        return AzureFileSystem(account, **arguments), url["container"] + url["path"]

    def _list_azure_destinations(self, match: re.Match[str]) -> Iterator[Destination]:
        url = match.groupdict()
        if "host" in url:
            if not self.location.is_from_user(*match.span("host")):
                yield Destination((Authority(url["host"], int(url["port"])),), self.location)
        elif "account" in url and not self.location.is_from_user(*match.span("account")):
            hosts = (f"{url['account']}.{service}.core.windows.net" for service in ("blob", "dfs"))
            yield Destination(tuple(Authority(host, 443) for host in hosts), self.location)


def create_store(server: Server, data: DataPath, variables: Mapping[str, str]) -> Store:
    location, endpoint = (server.resolve_setting(key, variables) for key in ("location", "endpointUrl"))
    return Store(server.type, data, location, endpoint)


def _read_secret(name: str) -> str:
    register_secret(value := os.environ.get(name, ""), is_credential=True)
    return value


def _parse_endpoint(endpoint: Setting) -> tuple[str, Authority, bool]:
    """Return the scheme, the host with its port, and whether the user supplied the host."""
    match = _ENDPOINT.fullmatch(endpoint.text)
    if match is None or (authority := parse_authority(match["authority"])) is None or authority.instance:
        help = "write it as https://HOST or http://HOST:PORT"
        raise Mistake(f"`{endpoint.template}` is not a valid endpoint", endpoint.span, help=help)
    scheme = (match["scheme"] or "https").lower()
    start = endpoint.text.index(authority.host, match.start("authority"))
    port = authority.port or (80 if scheme == "http" else 443)
    return scheme, replace(authority, port=port), endpoint.is_from_user(start, start + len(authority.host))


@contextmanager
def _disable_instance_metadata() -> Iterator[None]:
    """The AWS SDK asks the metadata service for a region when it creates a client, even if it is given one."""
    with _METADATA_SWITCH_LOCK:
        os.putenv(_METADATA_SWITCH, "true")  # Unlike `os.environ`, this is visible only to native code.
        try:
            yield
        finally:
            if _METADATA_SWITCH in os.environ:
                os.putenv(_METADATA_SWITCH, os.environ[_METADATA_SWITCH])
            else:
                os.unsetenv(_METADATA_SWITCH)
