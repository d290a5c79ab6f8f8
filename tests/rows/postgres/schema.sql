CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TABLE samples (
  id integer PRIMARY KEY, n numeric, price numeric(8,2), f double precision, r real, i integer, big bigint,
  t text, c character(5), v character varying(10), d date, ts timestamp, b boolean, tags text[], nums integer[],
  span interval, m mood, tz timestamptz, j json, u uuid
);
