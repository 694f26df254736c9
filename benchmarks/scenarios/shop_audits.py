"""shop, 40 audits, 10M rows, DuckDB file."""

from peers.terminal import with_terminal
from shop.audits import audit_sides

TARGET = 3


def sides(folder):
    yield with_terminal(audit_sides(folder, 10_000_000), folder)
