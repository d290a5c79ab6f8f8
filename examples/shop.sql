-- The sample catalog: a web shop and its traffic. shop.json has statistics for it.
CREATE TABLE customers (
  customer_id BIGINT PRIMARY KEY,
  name        VARCHAR(80) NOT NULL,
  country     VARCHAR(2),
  joined      DATE NOT NULL
);

CREATE TABLE products (
  product_id INTEGER PRIMARY KEY,
  title      VARCHAR NOT NULL,
  category   VARCHAR(20) NOT NULL,
  price      DECIMAL(9,2) NOT NULL
);

CREATE TABLE orders (
  order_id    BIGINT PRIMARY KEY,
  customer_id BIGINT NOT NULL,
  product_id  INTEGER NOT NULL,
  placed      TIMESTAMP NOT NULL,
  quantity    INTEGER NOT NULL,
  total       DECIMAL(12,2) NOT NULL,
  coupon      VARCHAR(12)
);

CREATE TABLE visits (
  day        DATE NOT NULL,
  millis     BIGINT NOT NULL,
  user_id    BIGINT,
  page       VARCHAR NOT NULL,
  latency_ms INTEGER,
  is_mobile  BOOLEAN NOT NULL,
  tags       VARCHAR[],
  timings    INTEGER[]
);

CREATE VIEW spending AS
SELECT customer_id, SUM(total) AS spent FROM orders GROUP BY customer_id;
