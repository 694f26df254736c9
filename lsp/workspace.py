"""The open files, and what has been read from them and from the files around them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field
from pygls.uris import to_fs_path

from vowlc.compiler.audits import discovery
from vowlc.compiler.inputs import CONTRACT_SUFFIXES, contracts_in, files_in, looks_like_contract
from vowlc.grammar.source import Mistake, Source, read_source
from vowlc.linter import LintSettings
from vowlc.lsp.names.contract import ContractUnit
from vowlc.lsp.names.project import ProjectUnit
from vowlc.lsp.names.symbols import Symbol
from vowlc.lsp.names.unit import Unit
from vowlc.lsp.positions import Buffer, Positions
from vowlc.records import replace


class Workspace(Struct):
    positions: Positions = field(default_factory=Positions)
    folders: Sequence[Path] = ()
    dialect: str = ""  # The editor's choice of what to show SQL in.
    buffers: dict[Path, Source] = field(default_factory=dict)
    _settings: dict[Path, LintSettings | Mistake] = field(default_factory=dict)  # By folder.
    _units: dict[Path, tuple[Unit, set[Path]]] = field(default_factory=dict)  # Each with the files that it has read.
    _on_disk: dict[Path, Source] = field(default_factory=dict)  # An unchanged file stays the same object.
    _projects: dict[Path, tuple[LintSettings | Mistake, ProjectUnit]] = field(default_factory=dict)  # As last read.

    def put(self, uri: str, text: str | None, version: int | None = None) -> None:
        """None closes the file."""
        if (path := path_of(uri)) is None:
            return
        if text is None:
            self.buffers.pop(path, None)
        else:
            self.buffers[path] = Buffer.of(str(path), text, uri, version)
        self._units = {
            key: (unit, read)
            for key, (unit, read) in self._units.items()
            if path not in read and not path.is_relative_to(key)
        }

    def forget(self) -> None:
        """For when anything on disk may have changed."""
        self._settings.clear()
        self._units.clear()

    def have_settings_changed(self) -> bool:
        return any(repr(_find_settings(folder)) != repr(known) for folder, known in self._settings.items())

    def edited(self, sources: Mapping[Path, Source]) -> Workspace:
        """As it would be with these texts."""
        return replace(self, buffers={**self.buffers, **sources}, _units={})

    def buffer(self, uri: str) -> Buffer | None:
        source = self.buffers.get(path) if (path := path_of(uri)) else None
        return source if isinstance(source, Buffer) else None

    def read(self, path: Path) -> Source:
        if buffer := self.buffers.get(Path(os.path.abspath(path))):
            return buffer
        source = read_source(path)
        if path not in self._on_disk or self._on_disk[path].text != source.text:
            self._on_disk[path] = source
        return self._on_disk[path]

    def settings(self, folder: Path) -> LintSettings | Mistake:
        if folder not in self._settings:
            self._settings[folder] = _find_settings(folder)
        return self._settings[folder]

    def unit(self, source: Source) -> Unit | None:
        """None for a file that is not vowlc's."""
        path, content = Path(source.path), source.text.encode()
        is_contract = path.suffix.lower() in CONTRACT_SUFFIXES and looks_like_contract(path.name, content)
        if (key := path if is_contract or path in self._units else _project_root(path, content)) is None:
            return None
        if key not in self._units:
            read: set[Path] = set()
            settings = self._reading(path.parent if is_contract else key, read)
            unit = ContractUnit(source, settings) if is_contract else self._project(key, settings)
            self._units[key] = unit, read
        return self._units[key][0]

    def _project(self, root: Path, settings: LintSettings) -> ProjectUnit:
        """It takes over from its last reading whatever has not changed."""
        stored, earlier = self._projects.get(root, (None, None))
        unit = ProjectUnit(root, self._opened(root), settings, earlier if stored == self.settings(root) else None)
        self._projects[root] = self.settings(root), unit
        return unit

    def home_of(self, symbol: Symbol) -> Unit:
        path = Path(symbol.path)
        return self.unit(source := self.read(path)) or ContractUnit(source, self._reading(path.parent, set()))

    def units_naming(self, symbol: Symbol) -> list[Unit]:
        """The one that declares it, and then the contracts that refer to that one."""
        path, home = Path(symbol.path), self.home_of(symbol)
        if not isinstance(home, ContractUnit):
            return [home]
        referring = (each for each in self._contracts(path) if f"{path.name}#" in each.text)
        return [home, *filter(None, map(self.unit, referring))]

    def _contracts(self, but: Path) -> Iterator[Source]:
        folders = [*self.folders, *([] if any(map(but.is_relative_to, self.folders)) else [but.parent])]
        for path in sorted({*self.buffers, *(path for folder in folders for path in contracts_in(folder))} - {but}):
            try:
                yield self.read(path)
            except Mistake:
                continue

    def _opened(self, root: Path) -> list[Path]:
        return [path for path, source in self.buffers.items() if _project_root(path, source.text.encode()) == root]

    def _reading(self, folder: Path, noted: set[Path]) -> LintSettings:
        def read(path: Path) -> Source:
            noted.add(Path(os.path.abspath(path)))
            return self.read(path)

        settings = found if isinstance(found := self.settings(folder), LintSettings) else LintSettings()
        return replace(settings, options=replace(settings.options, read=read))


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(os.path.abspath(path)) if path else None


def _find_settings(folder: Path) -> LintSettings | Mistake:
    try:
        return LintSettings.found_from(folder)
    except Mistake as mistake:
        return mistake


def _project_root(path: Path, content: bytes) -> Path | None:
    """A file with no header is a project's only by where it is. Other tools have a `models` folder too."""
    if path.suffix.lower() == ".sql":
        root = discovery.project_root(path)
        if discovery.looks_like_audits(content):
            return root
        if root == path.parent:
            return None
    elif path.name in discovery.CONFIGS or path.match("external_models.y*ml") or path.match("external_models/*.y*ml"):
        root = path.parent.parent if path.parent.name == "external_models" else path.parent
    else:
        return None
    if not any((root / name).is_file() for name in (*discovery.CONFIGS, "config.py")):
        return None
    files = (each for name in discovery.FOLDERS for each in files_in(root / name) if each.suffix.lower() == ".sql")
    return root if any(map(discovery.is_audit_file, files)) else None
