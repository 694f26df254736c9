"""shop, 10M rows, Parquet."""

from floors.sides import with_floors
from peers.terminal import with_terminal
from shop.workload import make_data, shop_sides

TARGET = 5
AWAITS_ALL = True


def sides(folder):
    make_data(folder, 10_000_000)
    yield with_terminal(with_floors(shop_sides(folder, "parquet"), "parquet"), folder)
