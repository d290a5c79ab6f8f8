CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TYPE place AS STRUCT(city VARCHAR, "zip code" INTEGER);
CREATE TABLE people (
  id INTEGER PRIMARY KEY, mail VARCHAR COLLATE NOCASE, nick VARCHAR, feels mood, token UUID, doc JSON,
  home place, tags MAP(VARCHAR, INTEGER), huge HUGEINT, wide UBIGINT, seen TIMESTAMP WITH TIME ZONE,
  born TIMESTAMP, bits BIT, nanos TIMESTAMP_NS);
CREATE TABLE notes (mail VARCHAR, feels ENUM('ok', 'sad'), stamp VARCHAR);
INSERT INTO people VALUES
  (1, 'Ann@x', 'ann@x', 'happy', 'a0000000-0000-0000-0000-00000000000b', '{"a": 1}', ('Oslo', 150), MAP {'a': 1},
   -100000000000000000007, 18446744073709551615, '2021-03-14 06:30:00+00', '2021-03-14 01:30:00', '101',
   '2021-01-01 00:00:00.000000001'),
  (2, 'ann@X', 'Bob@x', 'sad', '0b000000-0000-0000-0000-000000000001', '"5"', ('Rome', NULL), MAP {}, 7, 7,
   '2021-11-07 05:30:00+00', '2021-11-07 00:15:00', '0', '2021-01-01 00:00:00.000000002'),
  (3, 'bob@x', 'b', 'ok', 'f0000000-0000-0000-0000-000000000001', '[1, 2]', NULL, NULL, 0, 0,
   '2021-11-07 06:30:00.5+00', '2020-02-29 23:59:59', NULL, NULL),
  (4, 'BOB@X', 'B', 'ok', NULL, NULL, (NULL, NULL), MAP {'b': NULL}, NULL, NULL, '2021-01-01 02:00:00+00', NULL,
   '1', NULL),
  (5, NULL, NULL, NULL, 'a0000000-0000-0000-0000-00000000000b', '7', ('Oslo', 150), MAP {'a': 2}, 9, 9, NULL,
   '2021-06-01', '1', NULL),
  (6, 'ANN@X', 'c', 'happy', NULL, '7', ('Bern', 3), NULL, 1, 1, '2021-03-13 20:00:00+00', '2021-01-01', NULL, NULL);
INSERT INTO notes VALUES
  ('ann@x', 'ok', '2021-06-01 12:00:00'), ('ANN@x', 'sad', '2021-06-01 12:00:00+05:30'), ('Cy', NULL, '2021-06-01'),
  (NULL, 'ok', '2021-06-01T12:00:00Z');
CREATE TABLE hosts (id INTEGER, port USMALLINT, masks UINTEGER[]);
INSERT INTO hosts VALUES (1, 65535, [4000000000]), (2, 443, []);
