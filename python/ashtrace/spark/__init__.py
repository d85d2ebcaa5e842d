"""Unicity, counts and private counts of a Spark DataFrame, whose rows stay on the executors.

The functions have the options and the results of the plain ones:

    ashtrace.spark.unicity(frame, points=[4])

Each executor needs the same release of ashtrace as the driver.
"""

from ashtrace import _functions
from ashtrace.spark import _commands

_members = _functions.make_members(_commands.SPARK_COMMANDS, _commands.call)
globals().update(_members)
__all__ = list(_members)
