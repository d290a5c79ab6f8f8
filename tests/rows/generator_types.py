"""Random queries over the structs, maps, JSON, UUIDs, enums, instants and collated text of types.sql."""

from generator_base import Query
from generator_values import Values, outputs

TABLES = {
    "people": {
        **{"integer": "id", "caseless": "mail", "text": "nick", "mood": "feels", "uuid": "token", "json": "doc"},
        **{"place": "home", "map": "tags", "instant": "seen", "timestamp": "born"},
    }
}
GROUPS = {
    "number": ["integer"],
    "datetime": ["timestamp"],
    "any": ["caseless", "mood", "uuid", "json", "place", "map", "instant"] * 2
    + ["integer", "text", "boolean", "timestamp"],
}
CONSTANTS = {
    "integer": ["0", "1", "2", "5", "150", "CAST(NULL AS INTEGER)"],
    "text": ["'a'", "'b'", "'B'", "'ok'", "'Oslo'", "'7'", "CAST(NULL AS VARCHAR)"],
    "caseless": [f"('{text}' COLLATE NOCASE)" for text in ("ann@x", "ANN@x", "Bob@x", "b", "C")],
    "mood": ["'sad'::mood", "'ok'::mood", "'happy'::mood", "CAST(NULL AS mood)"],
    "uuid": [
        *("'a0000000-0000-0000-0000-00000000000b'::UUID", "'{A000000000000000000000000000000B}'::UUID"),
        *("UUID '0b000000-0000-0000-0000-000000000001'", "'80000000-0000-0000-0000-000000000000'::UUID"),
    ],
    "json": ["'7'::JSON", "'[1, 2]'::JSON", "'{\"a\": [5]}'::JSON", "'null'::JSON", "CAST(NULL AS JSON)"],
    "place": [
        *("{'city': 'Oslo', 'zip code': 150}", "CAST(('Rome', NULL) AS place)", "CAST((NULL, NULL) AS place)"),
        "CAST(NULL AS place)",
    ],
    "map": ["MAP {'a': 1}", "MAP {'b': 2, 'a': NULL}", "CAST(NULL AS MAP(VARCHAR, INTEGER))"],
    "instant": [
        *("TIMESTAMPTZ '2021-11-07 01:30:00-04'", "TIMESTAMPTZ '2021-11-07 06:30:00.5Z'"),
        *("TIMESTAMPTZ '2021-03-14 01:30:00'", "'2021-01-01'::TIMESTAMPTZ", "CAST(NULL AS TIMESTAMPTZ)"),
    ],
    "timestamp": [
        "TIMESTAMP '2021-03-14 02:30:00'",
        "TIMESTAMP '2021-11-07 01:30:00'",
        "TIMESTAMP '2021-01-01 00:00:00'",
    ],
}
OF_ANY_KIND = [
    "CASE WHEN {boolean} THEN {same} ELSE {same} END",
    "CASE WHEN {boolean} THEN {same} END",
    "COALESCE({same}, {same})",
    "NULLIF({same}, {same})",
    "([{same}, {same}])[{digit}]",
    "(struct_pack(p := {same}, q := {integer})).p",
    "list_filter([{same}, {same}], item -> item IS NOT NULL)[1]",
]
FORMS = {
    "integer": [
        *('({place})."zip code"', "({map})['a']", "({map})[{text}]", "CAST(CARDINALITY({map}) AS INTEGER)"),
        *("TRY_CAST({text} AS INTEGER)", "TRY_CAST({json} AS INTEGER)", "CAST(json_array_length({json}) AS INTEGER)"),
        *("CAST(EXTRACT(HOUR FROM {instant}) AS INTEGER)", "CAST(DAY({instant}) AS INTEGER)", "({integer} + {digit})"),
    ],
    "text": [
        *("({place}).city", "json_extract_string({json}, '$.a')", "CAST({mood} AS VARCHAR)", "UPPER({mood})"),
        *("CAST({uuid} AS VARCHAR)", "CAST({instant} AS VARCHAR)", "CAST({place} AS VARCHAR)", "json_type({json})"),
    ],
    "boolean": [
        *("({boolean} AND {boolean})", "({boolean} OR {boolean})", "(NOT {boolean})", "({any} IS NULL)") * 2,
        *("({mood} < 'ok')", "({mood} IN ('sad', 'ok'))", "({caseless} = {text})", "({caseless} IN ('ANN@X', 'b'))"),
        *("({caseless} >= 'b')", "map_contains({map}, {text})", "({instant} >= '2021-03-14 01:30')"),
        *("({instant} < {timestamp})", "({uuid} > '9fffffff-0000-0000-0000-000000000000')"),
    ],
    "caseless": ["UPPER({caseless})", "({caseless} || '')", "({text} COLLATE NOCASE)"],
    "mood": ["TRY_CAST({text} AS mood)", "GREATEST({mood}, {mood})"],
    "uuid": ["TRY_CAST(CAST({uuid} AS VARCHAR) AS UUID)", "LEAST({uuid}, {uuid})"],
    "json": ["({json} -> '$.a')", "({json} -> 0)", "to_json({place})", "json_array({integer}, {text})"],
    "place": ["{'city': {text}, 'zip code': {integer}}", "CAST({'zip code': {integer}} AS place)"],
    "map": ["MAP {'a': {integer}}", "map_concat({map}, {map})"],
    "instant": [
        *("({instant} + INTERVAL '1' DAY)", "({instant} - INTERVAL '24' HOUR)", "DATE_TRUNC('day', {instant})"),
        *("CAST({timestamp} AS TIMESTAMPTZ)", "({timestamp} AT TIME ZONE 'Europe/Paris')"),
    ],
    "timestamp": ["CAST({instant} AS TIMESTAMP)", "({instant} AT TIME ZONE 'Asia/Tokyo')"],
}
# Python's DuckDB fetches no instant, and any of the texts that are equal may stand for a group.
SHOWN = {"instant": "CAST({} AS VARCHAR)", "caseless": "LOWER({})"}


class Types(Values):
    groups = GROUPS
    forms = FORMS
    of_any_kind = OF_ANY_KIND
    tables = TABLES
    table_names = ("people",)
    array = "map_values({}.tags)"

    def constant(self, kind):
        return self.pick(*CONSTANTS[kind]) if kind in CONSTANTS else super().constant(kind)

    def statement(self):
        sql, values = self.query()
        if self.chance(0.25):
            sql, values = self.above(sql, values)
        shown = ", ".join(SHOWN.get(value.kind, "{}").format(value.sql) for value in outputs(values))
        return Query(f"SELECT {shown} FROM ({sql}) {self.name()}")
