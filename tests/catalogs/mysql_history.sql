-- A history of migrations. scripts/try_dumps.py runs it on MySQL, and compares tufa's facts with the server's.
CREATE DATABASE shop;
USE shop;
CREATE TABLE `people` (
  id int unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY,
  login varchar(20) NOT NULL COMMENT 'the user\'s own; short', # a comment
  code char(4) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  badge int NOT NULL UNIQUE,
  mood enum('calm', 'can\'t') DEFAULT 'calm',
  flags bit(3) DEFAULT b'101',
  secret int INVISIBLE,
  notes text,
  UNIQUE KEY by_code (code),
  UNIQUE KEY by_lower ((lower(login))),
  FULLTEXT KEY by_notes (notes),
  CONSTRAINT sane CHECK (badge > 0) NOT ENFORCED
) ENGINE=InnoDB;
CREATE TABLE bills (id int PRIMARY KEY, person int unsigned NOT NULL, total decimal(9,2) NOT NULL, parts int NOT NULL,
  FOREIGN KEY (person) REFERENCES people (id) ON DELETE CASCADE);
RENAME TABLE bills TO orders;
ALTER TABLE orders MODIFY total decimal(11,2), CHANGE parts items smallint NOT NULL AFTER id, ADD day date FIRST;
ALTER TABLE orders DROP FOREIGN KEY orders_ibfk_1, AUTO_INCREMENT = 5;
DROP INDEX badge ON people;
CREATE TABLE events (id int NOT NULL, day date NOT NULL, PRIMARY KEY (id, day))
  PARTITION BY RANGE (YEAR(day)) (PARTITION early VALUES LESS THAN (2025));
ALTER TABLE events ADD PARTITION (PARTITION late VALUES LESS THAN MAXVALUE);
CREATE TABLE copies LIKE orders;
CREATE ALGORITHM = MERGE VIEW prices AS
  SELECT concat(p.login, '\'s') AS owner, o.total / o.items AS price FROM people p JOIN orders o ON o.person = p.id;
CREATE VIEW best AS SELECT owner, sum(price) AS spent FROM prices GROUP BY owner ORDER BY spent DESC LIMIT 3;

DELIMITER //
CREATE PROCEDURE tidy() BEGIN
  IF true THEN DROP TABLE IF EXISTS copies; END IF;
  CREATE TABLE scratch (x int);
END//
CREATE TRIGGER counted BEFORE INSERT ON orders FOR EACH ROW BEGIN SET NEW.items = 1; END//
DELIMITER ;
INSERT INTO people (login, code, badge) VALUES ('it\'s; me', 'a', 1);
