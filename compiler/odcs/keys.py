"""The keys of the standard, so that a misspelt or misplaced one cannot drop a rule in silence."""

from collections.abc import Collection, Iterator

from vowlc.compiler.odcs.fields import Fields
from vowlc.grammar.source import Mistake, Span
from vowlc.grammar.spelling import nearest
from vowlc.grammar.yaml import Entry
from vowlc.records import Record


class Keys(Record):
    """The keys of one kind of mapping."""

    binding: frozenset[str]  # Those that make or change a check.
    describing: frozenset[str]
    elsewhere: tuple[tuple[frozenset[str], str], ...] = ()  # Keys that are often put here, and where they belong.

    def __contains__(self, key: str) -> bool:
        return key in self.binding or key in self.describing

    def strays(self, fields: Fields) -> Iterator[tuple[Entry, Mistake]]:
        """The unknown keys whose author meant them to constrain the data."""
        for key, entry in fields.node.entries.items():
            if key not in self and (help := self._remedy(key)):
                yield entry, Mistake(f"`{key}` means nothing here", entry.key.span, "unknown-key", help)

    def _remedy(self, key: str) -> str | None:
        for keys, place in self.elsewhere:
            if meant := nearest(key, keys, cutoff=0.9):
                return f"`{meant}` belongs {place}"
        is_operator = key.lower().startswith("must") and self.binding >= OPERATORS
        meant = (
            nearest(key, OPERATORS, cutoff=0)
            if is_operator
            else nearest(key, self.binding | self.describing, cutoff=0.8)
        )
        return f"did you mean `{meant}`?" if meant in self.binding else None


def reject_misspelling(word: str, known: Collection[str], span: Span, kind: str, cutoff: float = 0.8) -> None:
    """Raise `Mistake` if `word` is not in `known` but is close to a name in it, so that a typo is never skipped."""
    if word not in known and (meant := nearest(word, known, cutoff=cutoff)):
        raise Mistake(f"unknown {kind} `{word}`", span, help=f"did you mean `{meant}`?")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OPERATORS = _words(
    "mustBe mustNotBe mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan mustBeLessOrEqualTo "
    "mustBeBetween mustNotBeBetween"
)
_ANNOTATIONS = _words("id name description tags authoritativeDefinitions customProperties")
_ELEMENT = _ANNOTATIONS | _words("businessName synonyms context")
_OPTIONS = _words(
    "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format "
    "minItems maxItems uniqueItems minProperties maxProperties required timezone defaultTimezone"
)
METRIC_OF_ARGUMENT = {
    "missingValues": "missingValues",
    "validValues": "invalidValues",
    "pattern": "invalidValues",
    "properties": "duplicateValues",
}
ARGUMENT_NAMES = frozenset(METRIC_OF_ARGUMENT)

CONTRACT = Keys(
    _words("schema slaProperties slaDefaultElement quality"),
    _ANNOTATIONS
    | _words("apiVersion kind version status tenant servers dataProduct domain context support price team roles")
    | _words("contractCreatedTs"),
    ((_words("properties relationships"), "in an entry of `schema`"),),
)
OBJECT = Keys(
    _words("physicalName properties quality relationships"),
    _ELEMENT | _words("logicalType physicalType dataGranularityDescription"),
    (
        (_words("columns fields"), "to another format: write `properties`"),
        (_words("primaryKey unique"), "on a property"),
    ),
)
PROPERTY = Keys(
    _words("physicalName logicalType physicalType logicalTypeOptions required unique primaryKey enum quality")
    | _words("relationships properties items map classification isNullable isUnique isPrimaryKey"),
    _ELEMENT
    | _words("primaryKeyPosition partitioned partitionKeyPosition encryptedName examples criticalDataElement")
    | _words("transformSourceObjects transformLogic transformDescription semanticType"),
    (
        (_OPTIONS - {"required"}, "under `logicalTypeOptions`"),
        (_words("validValues") | OPERATORS, "in an entry of `quality`"),
        (_words("nullable notNull"), "to another format: write `required`"),
    ),
)
OPTIONS = Keys(
    _OPTIONS | _words("enum dimensions elementType normalized"),
    _words("distanceMetric embeddingModel embeddingModelVersion"),
    ((_words("unique primaryKey"), "on the property itself"),),
)
QUALITY = Keys(
    OPERATORS | ARGUMENT_NAMES | _words("type metric rule arguments query engine implementation unit severity"),
    _ANNOTATIONS | _words("dimension method schedule scheduler businessImpact"),
)
MAP = Keys(_words("key value"), _ANNOTATIONS)
SERVICE_LEVEL = Keys(_words("property value unit element"), _ANNOTATIONS | _words("valueExt driver scheduler schedule"))
ARGUMENTS = Keys(ARGUMENT_NAMES, frozenset(), ((OPERATORS | {"unit"}, "beside `metric`"),))
