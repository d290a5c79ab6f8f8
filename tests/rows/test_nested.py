"""Arrays, lambdas, maps and JSON, against DuckDB: as written, as rewritten and in stages."""

import pytest
from harness import LARGE, answer_lines, plans, rewrites, same_rows

ARRAYS = [
    "list_append(items, g), list_append(NULL, 1), list_append(items, 2.5), list_prepend(txt, NULL)",
    "list_concat(items, NULL, [big]), list_concat(NULL, NULL), concat(items, items), list_concat([], [])",
    "items || [g], items || NULL, [1.5] || items || items || []",
    "list_value(), list_value(g, big, NULL), flatten([items, NULL, [g]]), flatten([]), flatten(NULL)",
    "range(g), range(g, -2, -1), generate_series(1, g), range(1, 5, 0), range(NULL)",
    "generate_series(DATE '2024-01-31', TIMESTAMP '2024-05-01', INTERVAL (g) MONTH)",
    "len(items), length(items), array_length(items, 1), len([1, NULL]), len([])",
    "list_extract(items, -1), items[g], txt[g], txt[-1], txt[0], txt[-40], list_extract(txt, 2)",
    "items[2:], items[:g], items[:], items[tiny:-1], items[NULL:1], list_slice(items, -2, 9)",
    "txt[2:], txt[:-2], txt[g:g], array_slice(bytes, 1, g)",
    "range(6)[:-:id * 2 - 9], range(6)[2:-:id * 2 - 9], range(6)[:3:id * 2 - 9], range(6)[5:2:-g], items[:-:NULL]",
    "array_to_string(items, '-'), array_to_string([txt, code], ''), array_to_string([], ',')",
    "list_sum(items), list_sum([price, price]), list_sum([single]), list_min(items), list_max([txt, code])",
    "contains(items, g), g IN items, list_position(items, g), list_position(items, NULL), list_position([], 1)",
    "items && [g, NULL], items @> [1, NULL], items <@ [1, 2.0], list_has_any(items, NULL), list_has_all(items, [])",
    "list_distinct(items), list_reverse(items), list_intersect(items, [1, NULL]), list_intersect([1], items)",
    "list_sort(items), list_sort(items, 'desc'), list_sort(items, 'DESC', 'nulls last'), list_sort([dbl, 0, NULL])",
]
LAMBDAS = [
    "list_transform(items, x -> x / 2 + g), list_transform(items, (x, i) -> i), list_transform(NULL, x -> 1)",
    "list_transform(items, lambda g: list_transform([1, 2], lambda x, i: g::BIGINT * x + i + id))",
    "list_transform([items], x -> list_transform(x, x -> x IS NULL)), list_transform([{a: g}], x -> x.a)",
    "list_filter(items, x -> x > g), list_filter(items, (x, i) -> i % 2), list_filter([], x -> NULL)",
    "list_reduce([g, id, 3], (a, b) -> a * b + 0.6), list_reduce(items, (a, b, i) -> a + b + i, 0.5)",
    "list_reduce([code, code], (a, b) -> a || b || a, 'long enough'), list_reduce(items, (a, b) -> b, NULL)",
    "(SELECT list_transform(items, x -> x / 2 + g) FROM keyed WHERE a = id)",
]
MAPS = [
    "MAP {id: txt}, MAP {}, map(), map([1, 2.5], [g, NULL]), map(NULL, items), map_from_entries([(id, txt)])",
    "MAP {id: txt}[g], MAP {id: txt}[1.5], MAP {id: txt}['2'], MAP {'a': g}.a, MAP {[id]: 1}[items]",
    "element_at(MAP {id: txt}, g), map_contains(MAP {id: 1}, big), g IN MAP {id: 1}",
    "map_keys(MAP {id: g}), map_values(MAP {id: g}), map_entries(MAP {id: g}), map_keys(NULL)",
    "map_concat(MAP {1: g}, NULL, MAP {id: 0}), map_concat(map([], []), MAP {'a': day}), map_concat(NULL, NULL)",
]
DOCUMENTS = """(SELECT id, doc, doc::JSON AS j, path FROM edges JOIN (VALUES
  (1, '{"a": {"b": [1, 2.5, "x"]}, "1": null, "a.b": true}', '$.a.b[1]'), (2, '[1, {"a": []}]', '/1/a'),
  (3, 'null', 'a'), (4, NULL, '$'), (5, '"text"', NULL)) v(id, doc, path) USING (id))"""
JSON = [
    "j -> 'a', doc ->> '$.a.b[#-1]', j -> 0, j -> path, j -> 'a' -> 'b' ->> 2, json_value(j, path), j -> NULL",
    "j -> '$.*', j ->> '$..b[*]', j -> '*', j -> '$.\"*\"', j -> '$.\"a.*\"', j -> '/*', j -> ['a', '$[0]']",
    "j[0], j[-1], j[id], j['a.b'], j['$'], (j).a.b[1], (j).\"1\"",
    "json_type(j), json_type(doc, path), json_keys(j), json_type(j, '$.*'), json_keys(NULL)",
    "json_array_length(j), json_array_length(j, ['$.a.b']), json_exists(j, path), json_exists(j, '$[*]')",
    "json_contains(j, '1'), json_valid(doc), json_valid(path), json_valid(j)",
    "to_json(doc), to_json(j), to_json({a: [id], b: MAP {id: 1.5}}), json_array(), json_array(id, NULL, j, doc)",
    "json_object(), json_object('a', j, path, doc)",
]
# Rules move these expressions into a lambda's body, or must not move them out of it or ahead of their guard.
RULES = [
    "SELECT list_transform(items, x -> x::BIGINT + n) FROM (SELECT items, len(list_filter(items, y -> y = g)) n FROM edges)",
    "SELECT id FROM (SELECT *, list_max(list_transform(items, y -> y / 2)) n FROM edges)"
    " WHERE len(list_filter(items, (x, i) -> x > n + i - 1)) > 0",
    "SELECT list_transform(items, x -> x IS NULL), COUNT(*) FROM edges GROUP BY list_transform(items, x -> x IS NULL)",
    "SELECT list_transform([1, 2], x -> x + (g + 1) + SUM(id)) FROM edges GROUP BY g + 1",
    "SELECT list_transform([1, 2], x -> x + SUM(len(list_filter(items, y -> y = 1)))) FROM edges",
    "SELECT id, list_transform([1, 2], x -> x + ROW_NUMBER() OVER (ORDER BY id)) FROM edges",
    "SELECT g + 1 AS next FROM edges GROUP BY g HAVING list_transform([10], g -> next + g)[1] = 12",
    "SELECT len(list_distinct(list_transform(range(20), x -> random()))) FROM keyed",
    "SELECT e.id, t.id FROM edges e JOIN twins t ON len(list_filter(e.items, x -> x = t.g)) > 0",
    "SELECT t.id FROM twins t LEFT JOIN edges e ON e.id = t.id + 100 WHERE len(list_append(e.items, 1)) = 1",
    "SELECT t.id FROM twins t LEFT JOIN edges e ON e.id = t.id + 100 WHERE list_position([NULL], e.g) = 1",
    "SELECT t.id, m FROM twins t LEFT JOIN (SELECT id, json_array(g) m FROM edges) e ON e.id = t.id + 8",
    "SELECT id, json_group_array(txt), json_group_object(g, items) FROM edges GROUP BY id",
    "SELECT json_group_array(a), json_group_object(s, a) FROM vacant",
]
GOOD = "readings r JOIN kinds k ON k.id = r.kind_id AND k.name = 'good'"
# DuckDB has no such form, or moves the condition ahead of the join that guards it.
BEYOND_DUCKDB = [
    ("SELECT json_group_array(a ORDER BY a DESC) FILTER (WHERE a > 1) FROM keyed", [("[5,3,2]",)]),
    ("SELECT json_group_object(a, a > 3 ORDER BY a) FROM keyed WHERE a > 2", [('{"3":false,"5":true}',)]),
    ("SELECT reverse([1, 2]), cardinality(MAP {1: 2, 3: 4})", [((2, 1), 2)]),
    ("SELECT (SELECT list_transform([1], x -> x + a)) FROM keyed WHERE a > 3", [((6,),)]),
    (f"SELECT r.id FROM {GOOD} WHERE r.txt ->> '$' = '5'", [(2,)]),
    (f"SELECT r.id FROM {GOOD} WHERE list_reduce(marks, (a, b) -> a + b) = 3", [(2,), (4,)]),
]
REFUSED = [
    ("list_transform(items, g -> (SELECT g))", "a subquery in a lambda"),
    ("list_transform(items, x -> unnest(items))", "UNNEST in a lambda"),
    ("list_transform([1], x -> SUM(x))", "SUM of a lambda's parameter"),
    ("(SELECT list_transform([1], x -> SUM(x + g)))", "SUM of a lambda's parameter"),
    ("list_transform(items, x -> LAG(x) OVER ())", "LAG of a lambda's parameter"),
    ("list_transform(items, x -> COUNT(*) OVER (PARTITION BY x))", "must be computed as a column"),
    ("list_transform(items, x -> random() BETWEEN 0.1 AND 0.2)", "must be computed as a column"),
    ("list_filter(items, x -> x = ANY (items))", "ANY or ALL of an array"),
    ("list_transform(items, (x, x) -> 1)", "two parameters named x"),
    ("list_reduce(items, x -> x)", "2 or 3 parameters"),
    ("list_transform([1], x -> " * 33 + "x" + ")" * 33, "more than 32 parameters"),
    ("list_filter(g, x -> true)", "takes an array"),
    ("list_sort(items, 'up')", "'ASC' or 'DESC'"),
    ("array_length(items, 2)", "dimension"),
    ("array_to_string(items, txt)", "not a constant"),
    ("txt[1:2:1]", "ARRAY_SLICE does not take"),
    ("flatten(items)", "an array of arrays"),
    ("map_keys(items)", "takes a MAP"),
    ("map_from_entries(items)", "rows of two fields"),
    ("to_json([(g, id)])", "making JSON of"),
    ("json_object('a')", "a value after each key"),
    ("txt -> ('$[' || '*]')", "computed from constants"),
    ("txt -> ['$[*]']", "without wildcards"),
]
QUERIES = [
    *(f"SELECT id, {items} FROM edges" for items in [*ARRAYS, *LAMBDAS, *MAPS]),
    *(f"SELECT id, {items} FROM {DOCUMENTS}" for items in JSON),
    *RULES,
]


def check(database, sql, expected):
    for flags in [[], LARGE]:
        [rewrite], [plan] = rewrites([sql], *flags), plans([sql], *flags)
        assert "error" not in rewrite, rewrite
        assert same_rows(expected, database.as_rewritten(rewrite)), rewrite["sql"]
        assert same_rows(expected, database.in_stages(plan))


@pytest.mark.parametrize("sql", QUERIES)
def test_rows_are_those_of_duckdb(database, sql):
    expected = database.as_written(sql)
    assert expected
    check(database, sql, expected)


@pytest.mark.parametrize(("sql", "expected"), BEYOND_DUCKDB)
def test_forms_that_duckdb_lacks(database, sql, expected):
    check(database, sql, expected)


@pytest.mark.parametrize(("item", "message"), REFUSED)
def test_refusals_name_their_cause(item, message):
    [answer] = plans([f"SELECT {item} FROM edges"])
    assert message in answer["error"]["message"]


def test_a_cached_plan_serves_only_the_literals_that_mean_the_same():
    queries = [
        *(f"SELECT txt -> '{path}' FROM edges" for path in ["$.a", "$.b", "$.*", "$[*]", "c"]),
        *(f"SELECT (txt::JSON)['{key}'] FROM edges" for key in ["a", "b", "*", "1", '"']),
        *(f"SELECT list_sort(items, '{order}') FROM edges" for order in ["asc", "desc"]),
        *(f"SELECT items[:-:{step}] FROM edges" for step in ["1", "2", "-1", "-2"]),
    ]
    words = ["plan", "--sql", "duckdb"]
    assert answer_lines([*words, "--set", "query.plan.cache.enabled=true"], queries) == answer_lines(words, queries)
