"""The two ends of a range, as every range built-in spells them."""

from collections.abc import Iterable
from decimal import Decimal

from vowlc.compiler.builtins.registry import bad_argument
from vowlc.compiler.threshold import Condition, Constant, Threshold


def ends[T](
    min_v: T | None, max_v: T | None, inclusive: bool, exclude_min: bool, exclude_max: bool
) -> list[tuple[str, T]]:
    """The operator that a good value meets with each bound that is given."""
    low = ">=" if inclusive and not exclude_min else ">"
    high = "<=" if inclusive and not exclude_max else "<"
    given = [(operator, bound) for operator, bound in ((low, min_v), (high, max_v)) if bound is not None]
    if not given:
        raise bad_argument("the range has no bound", "give `min_v`, `max_v` or both")
    return given


def within(bounds: Iterable[tuple[str, Constant | Decimal]]) -> Threshold:
    constants = ((op, b if isinstance(b, Constant) else Constant(str(b))) for op, b in bounds)
    return Threshold(tuple(Condition(operator, (constant,)) for operator, constant in constants))
