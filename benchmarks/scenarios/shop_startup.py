"""shop, 1,000 rows, Parquet."""

from peers.terminal import with_terminal
from shop.workload import make_data, shop_sides

TARGET = 2.5


def sides(folder):
    make_data(folder, 1_000)
    yield with_terminal(shop_sides(folder, "parquet"), folder)
