"""A damaged Parquet file, or any file that changes during a run, is an error that names it."""

import io
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import vowlc
from vowlc.runtime.files import loading

BODY = "schema: [{name: t, properties: [{name: n, required: true}]}]"  # The footer alone could answer it.


def encode(values=range(300), **options):
    table = pa.table({"n": values, "text": list(map(str, values))})
    pq.write_table(table, buffer := io.BytesIO(), row_group_size=200, max_rows_per_page=50, **options)
    return buffer.getvalue()


def assert_rejected(check, content, cause):
    outcome = check(BODY, {"t/a.parquet": encode(), "t/b.parquet": content})
    assert outcome.exit == 2
    assert "t/b.parquet" in outcome.checks["t.n.required"]["message"]
    assert cause in outcome.checks["t.n.required"]["message"]


def test_truncated_file_is_rejected(check):
    content = encode()
    for size in (4, 5, 12, *range(100, len(content), len(content) // 8), len(content) - 8, len(content) - 1):
        assert_rejected(check, content[:size], "truncated")


def test_file_that_lacks_a_middle_part_is_rejected(check):
    assert_rejected(check, encode()[:500] + encode()[600:], "100 bytes of data are missing")


def test_concatenated_files_are_rejected(check):
    assert_rejected(check, encode() + encode([None] * 300), "concatenated")


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"n\n1\n", "not in Parquet format")])
def test_other_content_is_rejected(check, content, cause):
    assert_rejected(check, content, cause)


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "none", "use_dictionary": False},
        {"compression": "zstd", "data_page_version": "2.0"},
        {"compression": "snappy", "write_page_index": True},
    ],
)
def test_page_with_a_wrong_checksum_is_rejected(check, options):
    content = encode(write_page_checksum=True, **options)
    assert check(BODY, {"t/b.parquet": content}).exit == 0
    metadata = pq.read_metadata(io.BytesIO(content))
    for chunk in (metadata.row_group(group).column(column) for group in (0, 1) for column in (0, 1)):
        offset = (chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size - 1
        assert_rejected(check, content[:offset] + bytes([content[offset] ^ 1]) + content[offset + 1 :], "checksum")


@pytest.mark.parametrize(
    ("name", "original", "replacement"),
    [("t.csv", b"n\n-1\n2\n", b"n\n11\n11"), ("t.parquet", encode([-1, 2]), encode([1, 1]))],
    ids=["csv", "parquet"],
)
def test_file_that_is_replaced_during_the_run_is_an_error(tmp_path, monkeypatch, name, original, replacement):
    class ReplacingAdapter(vowlc.BaseAdapter):
        def export_table_as_arrow(self, schema_name):
            (tmp_path / "new").write_bytes(replacement)
            os.replace(tmp_path / "new", tmp_path / name)
            return pa.table({"id": [1]})

    monkeypatch.setattr(loading, "LARGEST_LOADED", 0)
    (tmp_path / name).write_bytes(original)
    column = {"name": "n", "logicalType": "integer", "unique": True, "logicalTypeOptions": {"minimum": 0}}
    contract = {"apiVersion": "v3.1.0", "schema": [{"name": "t", "properties": [column]}, {"name": "u"}]}
    with vowlc.validate_data(contract, adapters={"t": tmp_path / name, "u": ReplacingAdapter()}) as result:
        checks = {check.check_id: check for check in result.check_results}
    for check_id in ("t.n.unique", "t.n.minimum"):
        assert checks[check_id].status == "ERROR"
        assert f"{name} changed" in checks[check_id].details


def test_corrupt_footer_is_rejected(check):
    assert_rejected(check, encode()[:-400] + b"\xff" * 392 + encode()[-8:], "footer cannot be read")
