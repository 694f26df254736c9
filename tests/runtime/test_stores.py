"""`s3` and `azure` servers, against SeaweedFS and Azurite on loopback."""

import base64
import json
import os
from dataclasses import dataclass

import pytest
from pyarrow import fs

from support.engines.process import HOST, free_port, installed, serve

SECRET = base64.b64encode(b"only for this test").decode()
OBJECTS = {
    "shop/orders/year=2029/0.csv": "id,customer\n1,1\n",
    "shop/orders/year=2030/0.csv": "id,customer\n2,1\n3,9\n",
    "shop/orders/_SUCCESS": "done",
    "shop/customers/0.csv": "id\n1\n",
    "broken/orders.csv": "id,customer\n1\n",
}
BODY = """
    schema:
      - name: customers
        properties: [{name: id, logicalType: integer}]
      - name: orders
        properties:
          - {name: customer, logicalType: integer, relationships: [{to: customers.id}]}
          - {name: year, logicalType: integer, logicalTypeOptions: {minimum: 2030}}
    servers: [{server: lake, format: csv, %s}]
"""


@dataclass
class Store:
    server: str  # Settings, with `%s` for the path inside the bucket.
    secret_variable: str
    environment: dict


def filled(filesystem):
    filesystem.create_dir("lake")
    for key, text in OBJECTS.items():
        with filesystem.open_output_stream(f"lake/{key}") as stream:
            stream.write(text.encode())


@pytest.fixture(scope="module")
def s3_store(tmp_path_factory):
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    user = {"name": "test", "credentials": [{"accessKey": "test", "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    ports = [
        "master.port",
        "volume.port",
        "filer.port",
        *(f"{part}.port.grpc" for part in ("master", "volume", "filer", "s3")),
    ]
    command = [installed("seaweedfs/bin/weed"), "server", f"-dir={folder}", f"-ip={HOST}", f"-ip.bind={HOST}"]
    command += ["-s3", f"-s3.port={port}", "-s3.config=users.json", "-s3.port.iceberg=0", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=16", "-master.peers=none", *(f"-{name}={free_port()}" for name in ports)]
    address = {"endpoint_override": f"{HOST}:{port}", "scheme": "http", "region": "us-east-1"}
    filesystem = fs.S3FileSystem(access_key="test", secret_key=SECRET, allow_bucket_creation=True, **address)
    with serve(command, folder, lambda: filled(filesystem)):
        server = f"type: s3, endpointUrl: 'http://{HOST}:{port}', location: 's3://lake/%s'"
        yield Store(server, "AWS_SECRET_ACCESS_KEY", {"AWS_ACCESS_KEY_ID": "test"})


@pytest.fixture(scope="module")
def azure_store(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("azure"), free_port()
    command = [installed("azurite/node_modules/.bin/azurite-blob"), "--blobHost", HOST, "--blobPort", str(port)]
    command += ["--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent"]
    address = {f"{service}_storage_authority": f"{HOST}:{port}" for service in ("blob", "dfs")}
    filesystem = fs.AzureFileSystem(
        "test", account_key=SECRET, blob_storage_scheme="http", dfs_storage_scheme="http", **address
    )
    with serve(command, folder, lambda: filled(filesystem), env=os.environ | {"AZURITE_ACCOUNTS": f"test:{SECRET}"}):
        yield Store(f"type: azure, location: 'http://{HOST}:{port}/test/lake/%s'", "AZURE_STORAGE_KEY", {})


class Behaviour:
    @pytest.fixture
    def run(self, store, check, monkeypatch):
        for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_")) and "METADATA" not in name]:
            monkeypatch.delenv(name)

        def run(path, secret=SECRET):
            for name, value in (store.environment | {store.secret_variable: secret}).items():
                monkeypatch.setenv(name, value)
            return check(BODY % (store.server % path), data=("--server", "lake", "--trust-host", HOST))

        return run

    @pytest.mark.parametrize("path", ["shop", "shop/", "shop/{model}", "shop/{model}/**/*.csv", "sh*/**/*.csv"])
    def test_tables_are_found_as_on_a_disk(self, run, path):
        assert run(path).faults == dict.fromkeys(["orders.customer.relationship", "orders.year.minimum"], ("failed", 1))

    def test_a_broken_object_is_named(self, run):
        message = run("broken/orders.csv").checks["orders.customer.type"]["message"]
        assert "cannot be read: lake/broken/orders.csv:2: the row has fewer cells" in message

    def test_a_path_with_no_object(self, run):
        assert "lake/nothing` does not exist" in run("nothing").err

    @pytest.mark.parametrize("secret", ["", "d3Jvbmc="])
    def test_bad_credentials_are_an_error_that_does_not_show_them(self, run, secret):
        outcome = run("shop", secret)
        assert outcome.exit == 2
        assert "cannot be read" in outcome.err or "no credentials" in outcome.err
        assert "d3Jvbmc" not in outcome.out + outcome.err


class TestS3(Behaviour):
    @pytest.fixture
    def store(self, s3_store):
        return s3_store


class TestAzure(Behaviour):
    @pytest.fixture
    def store(self, azure_store):
        return azure_store
