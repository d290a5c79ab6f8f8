"""A SQL planner with no JVM and no engine attached."""

from tufa._catalog import Catalog
from tufa._error import Error
from tufa._native import Builder, Call, Column, Expression, Frame, Ordering, Policy, Relation, Table
from tufa._native import version as _version
from tufa._plan import Plan, Prepared, ResultColumn
from tufa._planner import Diagnostic, Planner

__version__ = _version()
__all__ = [
    "Builder",
    "Call",
    "Catalog",
    "Column",
    "Diagnostic",
    "Error",
    "Expression",
    "Frame",
    "Ordering",
    "Plan",
    "Planner",
    "Policy",
    "Prepared",
    "Relation",
    "ResultColumn",
    "Table",
]
