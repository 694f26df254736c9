"""Spark, local to this process."""

import os
import re
from datetime import UTC
from typing import ClassVar
from unittest.mock import patch

from pyspark.sql import SparkSession
from pyspark.sql.types import TimestampType

from support.engines.base import Engine
from support.engines.literals import escaped_string, select_values
from support.engines.process import HOST

# On a few rows, planning and compiling are all the cost. None of these changes what a query means.
QUICK = {
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.shuffle.compress": "false",
    "spark.broadcast.compress": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.ui.explainMode": "simple",
}


class Spark(Engine):
    """Tables are views of literal rows, since writing files takes a job each. `pyspark://` reaches this session."""

    name = "spark"
    url = "pyspark://"
    quote_mark = "`"
    types: ClassVar = {"text": "string"}

    def start(self):
        settings = {
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.local.dir": str(self.folder),
            "spark.log.level": "OFF",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": str(self.folder / "warehouse"),
        }
        with patch.dict(os.environ, SPARK_LOCAL_IP=HOST):
            self.session = SparkSession.builder.master("local[1]").config(map=settings | QUICK).getOrCreate()
        self.cleanup.callback(self.stop, self.session.sparkContext._gateway)

    def stop(self, gateway):
        self.session.stop()
        gateway.shutdown()  # The JVM outlives its session.
        gateway.proc.kill()
        gateway.proc.wait()

    def execute(self, sql):
        frame = self.session.sql(sql)
        zoned = [isinstance(field.dataType, TimestampType) for field in frame.schema]
        return [tuple(map(in_utc, row, zoned, strict=True)) for row in frame.collect()]

    def clear(self):
        for table in self.tables:
            if table.schema in (None, "default"):
                self.session.sql(f"DROP VIEW IF EXISTS {self.quote(table.name)}")
            else:
                self.session.sql(f"DROP SCHEMA IF EXISTS {self.quote(table.schema)} CASCADE")

    def create(self, table):
        if table.schema:
            self.session.sql(f"CREATE SCHEMA IF NOT EXISTS {self.quote(table.schema)}")
        # The built-in catalog takes only plain names; a temporary view takes any.
        view = "VIEW" if re.fullmatch(r"\w+", table.name, re.ASCII) else "TEMPORARY VIEW"
        self.session.sql(f"CREATE {view} {self.quote(*table.path)} AS {select_values(self, table, escaped_string)}")


def in_utc(value, zoned):
    """PySpark gives an instant in this machine's time zone."""
    return value.astimezone(UTC).replace(tzinfo=None) if zoned and value else value
