-- Tables for running rows. The same text creates them in DuckDB and in tufa's catalog.
CREATE TABLE loose (a INTEGER, b INTEGER, s VARCHAR);
CREATE TABLE keyed (a INTEGER PRIMARY KEY, b INTEGER NOT NULL, s VARCHAR);
CREATE TABLE spread (a INTEGER, b BIGINT, s VARCHAR NOT NULL);
CREATE TABLE copied (a SMALLINT NOT NULL, b DECIMAL(4,1), s VARCHAR);
CREATE TABLE vacant (a INTEGER, b INTEGER NOT NULL, s VARCHAR);
CREATE TABLE trips (
  id INTEGER PRIMARY KEY, city VARCHAR, day DATE, started TIMESTAMP, millis BIGINT,
  km DOUBLE, fare DECIMAL(6,2), shared BOOLEAN, stops INTEGER[]
);
CREATE VIEW city_totals (city, fares) AS SELECT city, SUM(fare) FROM trips WHERE id > 0 GROUP BY city;
-- Edge values of every type. The two tables hold values that are equal without being the same, such as 0.0 and -0.0.
CREATE TABLE edges (
  id INTEGER PRIMARY KEY, g INTEGER, tiny TINYINT, small SMALLINT, whole INTEGER, big BIGINT,
  price DECIMAL(6,2), wide DECIMAL(38,0), fine DECIMAL(30,20), single REAL, dbl DOUBLE, txt VARCHAR, code VARCHAR(3),
  flag BOOLEAN, day DATE, moment TIMESTAMP, clock TIME, span INTERVAL, bytes VARBINARY, items INTEGER[]
);
CREATE TABLE twins (
  id INTEGER PRIMARY KEY, g INTEGER NOT NULL, big BIGINT NOT NULL, price DECIMAL(9,4), dbl DOUBLE NOT NULL,
  txt VARCHAR(10) NOT NULL, flag BOOLEAN NOT NULL, day DATE NOT NULL, span INTERVAL NOT NULL, items INTEGER[]
);
-- Only a reading of the kind 'good' has a number in txt, a date in day, a small positive n, and any marks.
CREATE TABLE readings (id INTEGER PRIMARY KEY, kind_id INTEGER, kind VARCHAR, txt VARCHAR, day VARCHAR, n BIGINT, marks INTEGER[]);
CREATE TABLE kinds (id INTEGER PRIMARY KEY, name VARCHAR NOT NULL);
