"""One version of a contract, with its tables and columns matched to those of the version before."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Table
from vowlc.compiler.odcs.contract import Contract
from vowlc.compiler.odcs.site import Site
from vowlc.grammar import yaml
from vowlc.grammar.source import Source, Span
from vowlc.linter.contracts import contract_subject
from vowlc.linter.diff.guarantees import Guarantee, guarantees, never_null
from vowlc.linter.schema.validation import comparable
from vowlc.linter.settings import LintSettings

ByTopic = dict[Hashable, list[Guarantee]]

_ANNOTATIONS = ("id", "name", "description", "tags", "dimension", "driver", "businessImpact", "customProperties")


class Version:
    def __init__(self, source: Source, settings: LintSettings, earlier: Version | None = None) -> None:
        Contract.parse(source)  # Raises if it cannot be read whole.
        subject = contract_subject(source, settings)
        assert subject.contract is not None
        self.view, self.checks = subject.contract, subject.program.checks
        self.sites: dict[str, Site] = {}  # By the path that each has in the earlier version.
        self._paths: dict[Span | None, str] = {}
        written, known = {site.path for site in self.view.sites}, {"": ""}
        gone = {path: site for path, site in earlier.sites.items() if path not in written} if earlier else {}
        renamed = {(parent_of(site), mark): path for path, site in gone.items() for mark in _marks(site)}
        for site in self.view.sites:
            parent = known[parent_of(site)]
            path = parent + site.path.removeprefix(parent_of(site))
            if earlier and path not in earlier.sites:
                path = next(filter(None, (renamed.get((parent, mark)) for mark in _marks(site))), path)
            known[site.path] = self._paths[declaration(site).span] = path
            self.sites[path] = site

    def identify(self, declared: Table | Column) -> str:
        return self._paths.get(declared.span, declared.name)

    def guarantees(self) -> ByTopic:
        mappings = {node.span: node for node in yaml.walk(self.view.fields.node) if isinstance(node, yaml.Mapping)}
        required = set(map(self.identify, never_null(self.checks)))
        found = defaultdict(list)
        for check in self.checks:
            if isinstance(check.measure, ir.NotRun):
                each = [*self._as_written(check, mappings.get(check.span))]
            elif isinstance(check.measure, ir.CatalogFact):
                each = []
            else:
                each = [*guarantees(check, self.identify, required)]
            for guarantee in each:
                found[guarantee.topic].append(guarantee)
        return found

    def _as_written(self, check: Check, node: yaml.Mapping | None) -> Iterator[Guarantee]:
        """What is not run can still be seen to have changed."""
        if node is None:
            yield Guarantee(check, (self.place(check), "".join(check.span.text.split())))
        else:
            said = {key: comparable(entry.value) for key, entry in node.entries.items() if key not in _ANNOTATIONS}
            if said and getattr(node.get("type"), "text", "") != "text":
                yield Guarantee(check, (self.place(check), frozenset(said.items())))

    def place(self, check: Check) -> str:
        declared = check.column or check.table
        return self.identify(declared) if declared else ""


def declaration(site: Site) -> Table | Column:
    assert site.table is not None
    return site.column or site.table


def parent_of(site: Site) -> str:
    if site.table is None or site.column is None:
        return ""
    return f"{site.table.name}.{site.column.inside.parent.name}" if site.column.inside else site.table.name


def _marks(site: Site) -> list[str]:
    """What shows that it is the same one under another name."""
    return [*([f"id {id}"] if (id := site.fields.label("id")) else []), declaration(site).physical.lower()]
