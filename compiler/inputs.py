"""Finds what there is to compile in the files and folders that the user names."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from vowlc.compiler.audits.discovery import project_root, project_roots
from vowlc.compiler.ir import Program
from vowlc.compiler.odcs.contract import Contract
from vowlc.compiler.odcs.servers import Server
from vowlc.compiler.options import Options
from vowlc.grammar.source import Mistake, read_source

CONTRACT_SUFFIXES = (".yaml", ".yml", ".json")
_CONTRACT_MARK = re.compile(rb"""["']?kind["']?\s*:\s*["']?DataContract\b|^apiVersion\s*:\s*["']?v3\.""", re.MULTILINE)
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")


class Input(Protocol):
    """What a front end makes of a file or folder."""

    @property
    def path(self) -> str: ...

    @property
    def servers(self) -> Sequence[Server]: ...

    def lower(self, options: Options) -> Program: ...


def read_inputs(paths: Sequence[Path]) -> Iterator[Input | Mistake]:
    """A file that cannot be read does not hide the others."""
    seen: set[str] = set()
    parts: dict[Path, tuple[Path, list[Path]]] = {}  # For each project, what the user named of it.
    for path in paths:
        files = list(contracts_in(path)) if path.is_dir() else [] if _is_sql(path) else [path]
        projects = _projects(path)
        if not files and not projects:
            yield Mistake(f"{path}: the folder holds no contract and no audit project")
        for root in projects:
            parts.setdefault(Path(os.path.realpath(root)), (root, []))[1].append(path)
        for file in files:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                try:
                    yield Contract.parse(read_source(file))
                except Mistake as mistake:
                    yield mistake
    for root, named in parts.values():
        from vowlc.compiler.audits.project import Project

        yield Project.read(root, only=named)


def _is_sql(path: Path) -> bool:
    return path.suffix.lower() == ".sql"


def _projects(path: Path) -> list[Path]:
    if path.is_dir():
        return project_roots(files_in(path))
    return [project_root(path)] if _is_sql(path) else []


def files_in(folder: Path) -> Iterator[Path]:
    """In a fixed order, and none in hidden folders or installed packages."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS)
        yield from (Path(parent, name) for name in sorted(files))


def contracts_in(folder: Path) -> Iterator[Path]:
    return (path for path in files_in(folder) if path.suffix.lower() in CONTRACT_SUFFIXES and _is_contract(path))


def _is_contract(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return looks_like_contract(path.name, file.read(1_000_000))
    except OSError:
        return True  # So that reading it reports why it cannot be read.


def looks_like_contract(name: str, content: bytes) -> bool:
    """By its text rather than its tree, so that a contract with broken YAML is still found."""
    return ".odcs." in name or _CONTRACT_MARK.search(content) is not None
