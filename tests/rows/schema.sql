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
