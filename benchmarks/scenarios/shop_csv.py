"""shop, 1M rows, CSV."""

from floors.sides import with_floors
from peers.terminal import with_terminal
from shop.workload import make_data, shop_sides


def sides(folder):
    make_data(folder, 1_000_000, csv=True)
    yield with_terminal(with_floors(shop_sides(folder, "csv"), "csv"), folder)
