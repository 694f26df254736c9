"""Import the libraries that any run on an engine needs, and no part of vowlc: importing.py duckdb|clickhouse"""

import gc
import sys
from importlib import import_module

DRIVERS = {"duckdb": "duckdb", "clickhouse": "clickhouse_connect"}

gc.disable()
for name in ("click", "msgspec", "yaml", f"sqlglot.dialects.{sys.argv[1]}", DRIVERS[sys.argv[1]]):
    import_module(name)
gc.freeze()
