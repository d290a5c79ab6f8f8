"""Random queries, each with one right answer."""

import random
import re

from generator_forms import Forms
from generator_guards import Guards
from generator_relations import Relations
from generator_types import Types
from generator_values import Values

FAMILIES = [Relations, Values, Values, Guards, Values, Forms, Types]


def family(seed):
    return FAMILIES[seed % len(FAMILIES)]


def query(seed):
    return family(seed)(seed).statement()


def with_other_literals(sql, seed):
    """The same template. The result may be invalid, which a cache must also get right."""
    choose = random.Random(seed).choice
    sql = re.sub(r"(?<![\w.])\d(?![\w.])", lambda old: choose([old[0]] * 12 + ["0", "1", "2", "7", "3000000000"]), sql)
    sql = re.sub(r"'(true|false)'", lambda old: choose(["'true'", "'false'"]), sql)
    sql = re.sub(r"'-?0\.0'", lambda old: choose(["'0.0'", "'-0.0'", "'nan'"]), sql)
    sql = re.sub(r"'(1 month|30 days)'", lambda old: choose(["'1 month'", "'30 days'", "'720 hours'"]), sql)
    return re.sub(r"'[xy]'", lambda old: choose([old[0], "'x'", "'it''s'"]), sql).replace(
        "1.5", choose(["1.5", "2.25"])
    )
