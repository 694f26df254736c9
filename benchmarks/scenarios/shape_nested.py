"""nested data, 3M rows."""

from floors.sides import with_floors
from shapes.model import shape_sides
from shapes.tables import nested


def sides(folder):
    yield with_floors(shape_sides(folder, nested(3_000_000)))
