"""Downloads from a mock object store that misbehaves."""

import os
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from vowlc.runtime.files.mirror import Mirror

TABLE = "schema: [{name: t, properties: [{name: n, logicalType: integer, required: true}]}]"


class S3Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        self.server.is_responding.wait()
        url = urlsplit(self.path)
        key, objects = unquote(url.path).removeprefix("/lake").strip("/"), self.server.objects
        if url.query:
            self.list_objects(parse_qs(url.query).get("prefix", [""])[0])
        elif key in objects:
            content = objects[key]
            etag = f'"{hash(content)}"'
            if self.command == "GET":
                objects[key] = self.server.replacement or content
                first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
                content = content[first : last if self.server.is_truncating else last + 1]
            self.respond(200, content, etag)
        else:
            self.respond(404 if key else 200, b"")

    do_GET = do_HEAD

    def list_objects(self, prefix):
        if not prefix.startswith(self.server.granted_prefix):
            self.respond(403, b"<Error><Code>AccessDenied</Code></Error>")
            return
        objects = {key: content for key, content in self.server.objects.items() if key.startswith(prefix)}
        entries = "".join(f"<Contents><Key>{k}</Key><Size>{len(v)}</Size></Contents>" for k, v in objects.items())
        self.respond(200, f"<ListBucketResult>{entries}</ListBucketResult>".encode())

    def respond(self, status, content, etag=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", etag or '""')
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def store(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_")):
            monkeypatch.delenv(name)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    with ThreadingHTTPServer(("127.0.0.1", 0), S3Handler) as server:
        server.objects, server.paths, server.granted_prefix = {"shop/data/t.csv": b"n\n1\n2\n"}, [], ""
        server.replacement, server.is_truncating, server.is_responding = None, False, threading.Event()
        server.is_responding.set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.is_responding.set()
        server.shutdown()
    assert not list((tmp_path / "temporary").iterdir())


@pytest.fixture
def run_s3(store, check):
    def run_s3(path="shop/data", *arguments, fields=""):
        server = f"{{server: s, type: s3, endpointUrl: '{store.url}', location: 's3://lake/{path}', {fields}}}"
        return check(f"servers: [{server}]\n{TABLE}", None, *arguments, data=("--server", "s"))

    return run_s3


def test_s3_leaves_environment_and_metadata_service_alone(store, run_s3):
    environment = dict(os.environ)
    assert run_s3().exit == 0
    assert dict(os.environ) == environment
    assert all(path.startswith("/lake") for path in store.paths)


def test_truncated_download_is_an_error(store, run_s3):
    store.is_truncating = True
    outcome = run_s3()
    assert outcome.exit == 2
    assert "truncated" in outcome.out


def test_chunk_may_end_in_any_byte(store, run_s3, monkeypatch):
    monkeypatch.setattr("vowlc.runtime.files.mirror._CHUNK_BYTES", 1)
    store.objects = {"shop/data/t.csv": "n,s\n1,\xf5\xf6\n".encode("cp1252")}
    assert run_s3(fields="encoding: cp1252").exit == 0


@pytest.mark.parametrize("replacement", [b"n\n3\n4\n", b"n\n3\n"])
def test_replaced_object_is_an_error(store, run_s3, replacement):
    store.replacement = replacement
    outcome = run_s3()
    assert outcome.exit == 2
    assert "t.csv was replaced" in outcome.out


@pytest.mark.parametrize("path", ["shop/data", "shop/data/t.csv", "shop/data/*.csv"])
@pytest.mark.parametrize(
    ("key", "table_format"),
    [("_delta_log/0.json", "Delta"), (".hoodie/hoodie.properties", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_table_format_above_prefix_is_detected(store, run_s3, path, key, table_format):
    store.objects = {"shop/data/t.parquet": b"PAR1", f"shop/{key}": b"{}"}
    outcome = run_s3(path.replace("csv", "parquet"))
    assert outcome.exit == 2
    assert table_format in outcome.out + outcome.err


def test_unlistable_parent_gets_a_notice(store, run_s3):
    store.granted_prefix = "shop/data"
    outcome = run_s3()
    assert outcome.exit == 0
    assert "cannot be listed" in outcome.out


def test_timeout_applies_to_s3(store, run_s3):
    store.is_responding.clear()
    outcome = run_s3("shop/data", "--timeout", "0.2")
    assert outcome.exit == 2
    assert "timed out" in outcome.err


def test_timeout_applies_to_azure(store, check, monkeypatch):
    store.is_responding.clear()
    monkeypatch.setenv("AZURE_STORAGE_KEY", "ZHVtbXk=")
    body = f"servers: [{{server: s, type: azure, location: '{store.url}/account/lake/shop'}}]\n{TABLE}"
    outcome = check(body, None, "--timeout", "0.2", "--trust-host", "127.0.0.1", data=("--server", "s"))
    assert outcome.exit == 2
    assert "timed out" in outcome.err


@pytest.mark.parametrize("method", ["_create_placeholder", "_fetch"])
def test_interrupt_removes_mirror(run_s3, monkeypatch, tmp_path, method):
    def interrupt(*arguments):
        assert list((tmp_path / "temporary").iterdir())
        raise KeyboardInterrupt

    monkeypatch.setattr(Mirror, method, interrupt)
    assert run_s3().exit != 0
    assert not list((tmp_path / "temporary").iterdir())
