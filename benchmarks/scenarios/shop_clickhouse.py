"""shop, 5M rows, ClickHouse, against the plain plan."""

from floors.sides import with_floors
from shop.databases import clickhouse, database_sides
from shop.workload import make_data


def sides(folder):
    make_data(folder, 5_000_000)
    with clickhouse(folder) as url:
        yield with_floors(database_sides(folder, "clickhouse", url), engine="clickhouse")
