"""Which foreign keys are trusted, and the rows of a query whose join is dropped."""

import json

import duckdb
import pytest
from harness import same_rows, tufa

PARENT = "CREATE TABLE p (id INT PRIMARY KEY, name VARCHAR);"
CHILD = "CREATE TABLE c (p INT, n INT);"
NAMED = f"{PARENT} {CHILD} ALTER TABLE c ADD CONSTRAINT to_p FOREIGN KEY (p) REFERENCES p (id)"
UNNAMED = f"{PARENT} CREATE TABLE c (p INT REFERENCES p ON DELETE SET NULL, n INT)"


def rewritten(tmp_path, ddl, sql):
    (tmp_path / "schema.sql").write_text(ddl)
    done = tufa("rewrite", "--dialect", "duckdb", "--format", "json", "--catalog", tmp_path / "schema.sql", "-e", sql)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["sql"]


@pytest.mark.parametrize(
    ("ddl", "is_trusted"),
    [
        (NAMED, True),
        (UNNAMED, True),
        (f"{NAMED} NOT VALID", False),
        (f"{NAMED} NOT VALID; ALTER TABLE c VALIDATE CONSTRAINT to_p", True),
        (f"{NAMED} NOT ENFORCED", False),
        (f"{NAMED} ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED", False),
        (f"{PARENT} CREATE TABLE c (p INT REFERENCES p (id) DEFERRABLE, n INT)", False),
        (NAMED.replace("c ADD", "c WITH NOCHECK ADD"), False),
        (f"{NAMED}; ALTER TABLE c NOCHECK CONSTRAINT ALL", False),
        (f"{NAMED}; ALTER TABLE p DISABLE TRIGGER ALL", False),
        (f"{NAMED}; ALTER TABLE c DROP CONSTRAINT to_p", False),
        (f"{NAMED}; ALTER TABLE c DROP FOREIGN KEY to_p", False),
        (f"{NAMED}; ALTER TABLE c ADD CONSTRAINT u UNIQUE (n); ALTER TABLE c DROP CONSTRAINT u", True),
        (f"{NAMED}; EXEC sp_rename 'to_p', 'x'; ALTER TABLE c DROP CONSTRAINT x", False),
        (f"{NAMED} ON DELETE SET DEFAULT NOT VALID", False),
        (f"{NAMED} NOT FOR REPLICATION", False),
        (f"{NAMED}, DISABLE TRIGGER ALL", False),
        (f"{NAMED}; ALTER TABLE p ENABLE ROW LEVEL SECURITY", False),
        (f"{UNNAMED} DISTSTYLE ALL", False),
        (UNNAMED.replace("VARCHAR)", "VARCHAR) PARTITION BY RANGE (id)"), False),
        (f"{NAMED}; ALTER TABLE c RENAME CONSTRAINT to_p TO x; ALTER TABLE c DROP CONSTRAINT x", False),
        (f"{UNNAMED}; ALTER TABLE c DROP CONSTRAINT c_p_fkey", False),
        (f"{NAMED}; ALTER TABLE c DROP p; ALTER TABLE c ADD p INT", False),
        (f"{NAMED}; ALTER TABLE p RENAME TO q; ALTER TABLE q RENAME TO p; ALTER TABLE p DROP name", True),
        (f"{NAMED}; ALTER TABLE p RENAME TO q; {PARENT}", False),
        (f"{NAMED}; DROP TABLE p CASCADE; {PARENT}", False),
        (f"{NAMED}; ALTER TABLE p DROP CONSTRAINT p_pkey CASCADE; ALTER TABLE p ADD PRIMARY KEY (id)", False),
        (f"{NAMED}; CREATE TABLE heir () INHERITS (c)", False),
        (f"{NAMED}; ALTER TABLE c RENAME TO d; CREATE TABLE c (LIKE d INCLUDING ALL)", False),
        (f"{UNNAMED} ENGINE=InnoDB", False),
        (f"{PARENT} CREATE TABLE c (p INT, n INT, FOREIGN KEY (p) REFERENCES p (id)) ENGINE=InnoDB", True),
        (f"{PARENT} CREATE TABLE c (p INT, n INT, FOREIGN KEY (p) REFERENCES p (id)) ENGINE=MyISAM", False),
    ],
)
def test_what_is_trusted(tmp_path, ddl, is_trusted):
    assert ("JOIN" not in rewritten(tmp_path, ddl, "SELECT n FROM c JOIN p ON c.p = p.id")) == is_trusted


@pytest.mark.parametrize(
    ("sql", "joins"),
    [
        ("SELECT n FROM c JOIN p ON c.p = p.id", 0),
        ("SELECT id, SUM(n) FROM p JOIN c ON c.p = p.id GROUP BY id", 0),
        ("SELECT n FROM c WHERE p IN (SELECT id FROM p)", 0),
        ("SELECT total FROM (SELECT p, SUM(n) AS total FROM c GROUP BY p) g JOIN p ON g.p = p.id", 0),
        ("SELECT a.n, b.n FROM c a LEFT JOIN c b ON a.n = b.n + 2 JOIN p ON b.p = p.id", 1),
        ("SELECT name FROM c JOIN p ON c.p = p.id", 1),
        ("SELECT n FROM c JOIN p ON n = p.id", 1),
        ("SELECT id FROM p WHERE id IN (SELECT p FROM c)", 1),
    ],
)
def test_same_rows_without_the_parent(tmp_path, sql, joins):
    ddl = f"{PARENT} CREATE TABLE c (p INT REFERENCES p, n INT);"
    database = duckdb.connect()
    database.execute(f"{ddl} INSERT INTO p VALUES (1, 'x'), (2, 'y'), (3, NULL)")
    database.execute("INSERT INTO c VALUES (1, 1), (1, 2), (NULL, 3), (3, 4), (3, 5)")
    simpler = rewritten(tmp_path, ddl, sql)
    assert simpler.count("JOIN") == joins
    assert same_rows(database.execute(sql).fetchall(), database.execute(simpler).fetchall())
