"""A project's `config.yaml`: what its models have in common, its variables and its gateways."""

import re
from collections.abc import Iterator, Mapping

from msgspec import field

from vowlc.compiler.odcs.servers import Server
from vowlc.dialects import NAMES, grammar_named
from vowlc.grammar import yaml
from vowlc.grammar.audit import parse_call
from vowlc.grammar.audit_tree import Call
from vowlc.grammar.source import Mistake, Source, Span
from vowlc.grammar.spelling import did_you_mean, nearest
from vowlc.records import Record

ASSERTIONS = ("assertions", "audits")
_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}")
_MASK = "\uf8ff"  # A character of private use, which YAML takes in any scalar.
_ENV_VAR = re.compile(r"""\{\{\s*env_var\(\s*['"](\w+)['"]\s*(?:,\s*['"]?(.*?)['"]?\s*)?\)\s*\}\}""")


class Config(Record):
    source: Source | None = None
    grammar: str | None = None
    calls: tuple[Call, ...] = ()  # Those of `model_defaults`.
    variables: Mapping[str, yaml.Node] = field(default_factory=dict)
    servers: tuple[Server, ...] = ()
    ignored: tuple[str, ...] = ()
    infers_names: bool = False
    mistakes: tuple[Mistake, ...] = ()


def read_config(source: Source) -> Config:
    root, broken = parse_templated(source)
    mistakes, calls, grammar = list(broken), [], None
    if not source.text.strip():
        mistakes.append(Mistake("the file is empty", Span(source, 0, 0), "syntax", "restore or delete it"))
    defaults = entries(at(root, "model_defaults"))
    try:
        if isinstance(dialect := defaults.get("dialect"), yaml.Scalar) and dialect.text:
            grammar = read_dialect(dialect.text, dialect.span)
    except Mistake as mistake:
        mistakes.append(mistake)
    for key, node in defaults.items():
        if key not in ASSERTIONS and (meant := nearest(key, ASSERTIONS)):
            mistakes.append(Mistake(f"`{key}` is no known key", node.span, "unknown-key", f"did you mean `{meant}`?"))
        for item in yaml.items(node) if key in ASSERTIONS else ():
            if isinstance(item, yaml.Scalar) and item.text.strip():
                calls.append(parse_call(item.excerpt, grammar))
            else:
                mistakes.append(Mistake("an assertion is one line of text", item.span, "syntax", "put it in quotes"))
    gateways = entries(at(root, "gateways"))
    default = text(at(root, "default_gateway")) or next(iter(gateways), "")
    variables = entries(at(root, "variables")) | entries(at(gateways.get(default), "variables"))
    return Config(
        source,
        grammar,
        tuple(calls),
        {"gateway": yaml.Scalar(default, Span(source, 0, 0), "'")} | {k.lower(): v for k, v in variables.items()},
        tuple(_servers(gateways, default)),
        tuple(map(text, yaml.items(at(root, "ignore_patterns")))),
        text(at(root, "model_naming", "infer_names")).lower() == "true",
        tuple(mistakes),
    )


def read_dialect(name: str, span: Span) -> str:
    # sqlglot takes settings after a comma.
    if (grammar := grammar_named(name.partition(",")[0].strip())) is None:
        raise Mistake(f"unknown dialect `{name}`", span, "syntax", did_you_mean(name, NAMES))
    return grammar


def parse_templated(source: Source) -> yaml.Document:
    """Jinja is masked, and keeps its length. Then `{{ env_var('A') }}` becomes `${A}`, which only a gateway may use."""
    masked = _JINJA.sub(lambda found: (_MASK if found[0].startswith("{{") else " ") * len(found[0]), source.text)
    if masked == source.text:
        return yaml.parse_yaml(source)

    def variable(jinja: str) -> str:
        call = _ENV_VAR.fullmatch(jinja)
        return "${JINJA}" if call is None else f"${{{call[1]}}}" if call[2] is None else f"${{{call[1]}:-{call[2]}}}"

    def restored(node: yaml.Node) -> yaml.Node:
        span = Span(source, node.span.start, node.span.end)
        if isinstance(node, yaml.Sequence):
            return yaml.Sequence(tuple(map(restored, node.items)), span)
        if isinstance(node, yaml.Mapping):
            return yaml.Mapping(
                {key: each._replace(value=restored(each.value)) for key, each in node.entries.items()}, span
            )
        text = node.text
        for found in _JINJA.finditer(span.text):
            text = text.replace(_MASK * len(found[0]), variable(found[0]), 1) if found[0].startswith("{{") else text
        return yaml.Scalar(text, span, node.style)

    root, mistakes = yaml.parse_yaml(Source(source.path, masked))
    return yaml.Document(root and restored(root), mistakes)


def _servers(gateways: Mapping[str, yaml.Node], default: str) -> Iterator[Server]:
    for name, gateway in gateways.items():
        if isinstance(node := at(gateway, "connection"), yaml.Mapping):
            # Of several DuckDB catalogs, the first is the default one.
            first = next(iter(entries(node.get("catalogs")).values()), None)
            if isinstance(first, yaml.Scalar) and "database" not in node.entries:
                node = yaml.Mapping(node.entries | {"database": yaml.Entry(first, first)}, node.span)
            yield Server(name, text(node.get("type")).lower(), node, is_default=name == default)


def at(node: yaml.Node | None, *keys: str) -> yaml.Node | None:
    for key in keys:
        node = node.get(key) if isinstance(node, yaml.Mapping) else None
    return node


def entries(node: yaml.Node | None) -> dict[str, yaml.Node]:
    keys = node.entries if isinstance(node, yaml.Mapping) else ()
    return {key: value for key in keys if (value := at(node, key))}


def text(node: yaml.Node | None) -> str:
    return node.text if isinstance(node, yaml.Scalar) else ""
