"""The results as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence

from floors.sides import IMPORTING, IN_ENGINE, READING
from peers.terminal import TERMINAL

from harness.results import Figures, Result


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A heading that ends in a colon has its column set right."""
    rule = ["--:" if name.endswith(":") else "---" for name in header]
    lines = [[name.rstrip(":") for name in header], rule, *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def every_side(results: Mapping[str, Result]) -> str:
    rows = (
        (
            "" if position else f"`{name}`",
            side.tool,
            time(side),
            memory(side),
            side.answer + ("; sets no bar" if side.runs and side is not result.ours and not side.sets_bar else ""),
            speed(result) if side is result.ours else "",
        )
        for name, result in results.items()
        for position, side in enumerate(result.sides)
    )
    return markdown(("scenario", "tool", "time:", "peak memory:", "answer", "speed:"), rows)


def beside_peers(results: Mapping[str, Result]) -> str:
    """Where the fastest peer did less than vowlc, its row says so."""
    rows = (
        (
            f"`{name}`",
            result.title,
            time(result.ours) if result.ours.is_right else result.ours.answer,
            f"{peer.tool}: {time(peer)}" + ("" if peer.is_right else f" ({peer.answer})"),
            speed(result),
            f"{result.ours.megabytes:,} and {memory(result.leanest)}",
        )
        for name, result in results.items()
        if (peer := result.fastest)
    )
    return markdown(("scenario", "work", "vowlc:", "fastest peer", "speed:", "memory, vowlc and leanest peer:"), rows)


def alone(results: Mapping[str, Result]) -> str:
    rows = (
        (f"`{name}`", result.title, time(result.ours), memory(result.ours), result.ours.answer)
        for name, result in results.items()
        if not result.fastest
    )
    return markdown(("scenario", "work", "time:", "peak memory:", "answer"), rows)


def floors(results: Mapping[str, Result]) -> str:
    """Of the scenarios that miss their target."""
    rows = []
    for name, result in results.items():
        sides = {side.tool: side for side in result.sides}
        if result.speed and result.speed < result.target and IN_ENGINE in sides:
            parts = [sides[IMPORTING].seconds, sides[IN_ENGINE].seconds]
            times = [result.fastest.seconds / result.target, sum(parts), *parts, result.ours.seconds]
            reading = time(sides[READING]) if READING in sides else ""
            rows.append((f"`{name}`", *(f"{each:.2f} s" for each in times), reading))
    header = ("the target allows", "the floor", IMPORTING, IN_ENGINE, "vowlc", READING)
    return markdown(("scenario", *(f"{each}:" for each in header)), rows)


def terminal(results: Mapping[str, Result]) -> str:
    rows = (
        (f"`{name}`", time(result.ours), time(side), f"{result.fastest.seconds / side.seconds:.2f}×")
        for name, result in results.items()
        for side in result.sides
        if side.tool == TERMINAL and side.runs and result.fastest
    )
    return markdown(("scenario", "as JSON:", f"{TERMINAL}:", "its speed:"), rows)


def time(side: Figures) -> str:
    if not side.runs:
        return ""
    shown = f"{side.seconds:.2f} s" if side.seconds >= 0.1 else f"{side.seconds * 1000:.0f} ms"
    return f"{shown}, one run" if side.runs == 1 else shown


def memory(side: Figures) -> str:
    return f"{side.megabytes:,} MB" if side.runs else ""


def speed(result: Result) -> str:
    if result.speed is None:
        return ""
    return f"{result.speed:.2f}×" + ("" if result.speed >= result.target else f", **under {result.target:g}×**")
