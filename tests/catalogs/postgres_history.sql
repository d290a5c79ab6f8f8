-- A history of migrations. scripts/try_dumps.py runs it on PostgreSQL 18, and compares tufa's facts with the server's.
\set ON_ERROR_STOP on
CREATE EXTENSION citext;
CREATE SCHEMA sales;
CREATE SCHEMA old;
CREATE TYPE sales.state AS ENUM ('new', 'paid');
CREATE TYPE address AS (street text, zip int);
CREATE DOMAIN sales.amount AS numeric(9,2) NOT NULL CHECK (VALUE >= 0);
CREATE DOMAIN old.amount AS integer;
CREATE COLLATION loose (provider = icu, deterministic = false, locale = 'und-u-ks-level2');

CREATE TABLE people (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  mail citext NOT NULL UNIQUE,
  nick text COLLATE loose,
  login varchar(20) NOT NULL,
  home address,
  seen timestamp DEFAULT (now() AT TIME ZONE 'utc') NOT NULL,
  stay daterange,
  shout text GENERATED ALWAYS AS (upper(login)) VIRTUAL,
  type int DEFAULT 1,
  EXCLUDE USING gist (stay WITH &&)
);
CREATE UNIQUE INDEX by_login ON people (login);
CREATE UNIQUE INDEX by_type ON people (type) WHERE type > 5;
CREATE TABLE old.things (id int PRIMARY KEY, price old.amount);

SET search_path = sales, public;
CREATE TABLE bills (
  id int PRIMARY KEY,
  person bigint NOT NULL REFERENCES people ON DELETE SET DEFAULT,
  code int NOT NULL UNIQUE,
  place int NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
  total amount,
  state state DEFAULT 'new',
  note text NOT NULL
);
CREATE VIEW open_bills AS SELECT * FROM bills WHERE state = 'new' WITH LOCAL CHECK OPTION;
ALTER TYPE state ADD VALUE 'sent' BEFORE 'paid';
ALTER TABLE bills RENAME TO orders;
ALTER TABLE orders RENAME note TO remark;
ALTER TABLE orders DROP CONSTRAINT bills_code_key, ALTER remark DROP NOT NULL, ADD tip int, ADD weight int;
ALTER TABLE orders ADD CONSTRAINT tipped NOT NULL tip NOT VALID, ALTER weight TYPE numeric(5,-2);
RESET search_path;

CREATE TABLE events (id int, day date, body jsonb, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE events_2025 PARTITION OF events FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE events_rest PARTITION OF events (body NOT NULL) DEFAULT;
ALTER TABLE events ADD kind smallint NOT NULL;
CREATE TABLE animals (id int PRIMARY KEY, legs int NOT NULL NO INHERIT);
CREATE TABLE pets (name text NOT NULL);
CREATE TABLE dogs (barks boolean) INHERITS (animals, pets);
CREATE TABLE addresses OF address (zip WITH OPTIONS NOT NULL);
CREATE TABLE copies (LIKE sales.orders INCLUDING INDEXES);
CREATE TABLE totals AS SELECT person, count(*) AS orders FROM sales.orders GROUP BY person;
CREATE MATERIALIZED VIEW busy AS SELECT person FROM totals WHERE orders > 3;
CREATE TABLE nothing ();

CREATE FUNCTION twice(x int) RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN x > 0 THEN 2 * x END; END;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $body$ BEGIN NEW.seen := now(); RETURN NEW; END $body$;
CREATE TRIGGER touched BEFORE UPDATE ON people FOR EACH ROW EXECUTE FUNCTION touch();
CREATE RULE logged AS ON DELETE TO pets DO ALSO (NOTIFY one; NOTIFY two);
CREATE POLICY own ON people USING (login = current_user);
ALTER TABLE people ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL, ALTER type SET STATISTICS 50;
CREATE PUBLICATION feed FOR TABLE people;
COMMENT ON TABLE people IS 'CREATE TABLE; it''s only text';
DO $$ BEGIN ALTER TABLE totals ADD CONSTRAINT counted CHECK (orders > 0); END $$;
BEGIN;
ALTER TABLE totals ADD PRIMARY KEY (person);
ROLLBACK;
DROP SCHEMA old CASCADE;
COPY pets FROM stdin;
O'Malley; the cat
\.
