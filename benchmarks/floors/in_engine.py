"""Run vowlc's command line, and print for how long the engine was at work: in_engine.py run ..."""

import sys
from time import perf_counter

from vowlc.cli import main

spans = []


def time_calls(owner, name):
    method = getattr(owner, name)

    def timed(*arguments):
        start = perf_counter()
        try:
            return method(*arguments)
        finally:
            spans.append((start, perf_counter()))

    setattr(owner, name, timed)


if "--connect" in sys.argv:
    from vowlc.runtime.databases.base import Database

    time_calls(Database, "_fetch")
else:
    from vowlc.runtime.duck import Duck
    from vowlc.runtime.files import loading

    time_calls(Duck, "fetch")
    time_calls(loading, "_fill")

try:
    main()
finally:
    seconds = latest = 0
    for start, end in sorted(spans):  # Two sessions work at once, and that time counts once.
        seconds += max(0, end - max(start, latest))
        latest = max(latest, end)
    print(f"seconds: {seconds}", file=sys.stderr)
