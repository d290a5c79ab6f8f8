-- From DuckDB's EXPORT DATABASE.
CREATE SCHEMA sales;;
CREATE SEQUENCE ids INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START 1 NO CYCLE;;
CREATE TYPE mood AS ENUM ( 'calm', 'busy' );;;
CREATE TABLE sales.stores(id UBIGINT DEFAULT(nextval('ids')) PRIMARY KEY, state ENUM('calm', 'busy'), big HUGEINT, opened TIMESTAMP WITH TIME ZONE, place STRUCT(x DOUBLE, y DOUBLE), "hours" INTEGER[7], UNIQUE(state, big));;
CREATE VIEW open_stores AS SELECT id FROM sales.stores WHERE (state = 'calm');;
CREATE INDEX by_big ON sales.stores(big);;
