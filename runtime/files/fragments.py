"""Splits a text table into fragments: groups of files that store the same declared columns."""

from collections.abc import Sequence

from vowlc.compiler.catalog import StoredColumn, StoredTable
from vowlc.runtime.files.csv import CsvFiles
from vowlc.runtime.files.json import JsonFiles
from vowlc.runtime.files.partitions import parse_partitions
from vowlc.runtime.files.paths import DataFile
from vowlc.runtime.files.sql import identifier
from vowlc.runtime.files.workspace import several


def create_fragments(
    name: str, columns: Sequence[StoredColumn], reader: CsvFiles | JsonFiles
) -> tuple[StoredTable, ...]:
    """Create a view for each fragment of the table `name`, and report the gaps. Return none if all files agree."""
    table, workspace = reader.table, reader.workspace
    stored_names = {
        file: {column.lower() for column in (*names, *parse_partitions(file.path))}
        for file, names in reader.stored_names.items()
    }
    workspace.note_gaps(table, {file.path: names for file, names in stored_names.items()})
    declared = frozenset(column.physical.lower() for column in table.columns)
    groups: dict[frozenset[str], list[DataFile]] = {}
    for file, names in stored_names.items():
        groups.setdefault(declared & names, []).append(file)
    if len(groups) < 2:
        return ()
    fragments = []
    for index, files in enumerate(groups.values()):
        present = set().union(*(stored_names[file] for file in files))
        items = ", ".join(
            f"{'' if column.name.lower() in present else 'NULL::VARCHAR AS '}{identifier(column.name)}"
            for column in columns
        )
        view = f"vowlc fragment {index} {name}"
        workspace.ask(
            f"CREATE {workspace.scope} VIEW {identifier(view)} AS SELECT {items} FROM ({reader.query(files)})"
        )
        own_columns = tuple(column for column in columns if column.name.lower() in present)
        label = several([file.path for file in files])
        fragments.append(StoredTable((view,), own_columns, is_text=True, has_physical_types=False, label=label))
    return tuple(fragments)
