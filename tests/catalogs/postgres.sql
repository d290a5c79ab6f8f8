--
-- PostgreSQL database dump
--

\restrict 0123456789

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'SQL_ASCII';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: sales; Type: SCHEMA; Schema: -; Owner: shop
--

CREATE SCHEMA sales;


ALTER SCHEMA sales OWNER TO shop;

--
-- Name: cents; Type: DOMAIN; Schema: public; Owner: shop
--

CREATE DOMAIN public.cents AS integer;


ALTER DOMAIN public.cents OWNER TO shop;

--
-- Name: mood; Type: TYPE; Schema: public; Owner: shop
--

CREATE TYPE public.mood AS ENUM (
    'calm',
    'busy'
);


ALTER TYPE public.mood OWNER TO shop;

--
-- Name: touch(); Type: FUNCTION; Schema: public; Owner: shop
--

CREATE FUNCTION public.touch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin raise notice 'a; b'; -- it's
return new; end $$;


ALTER FUNCTION public.touch() OWNER TO shop;

SET default_tablespace = '';

--
-- Name: audit; Type: TABLE; Schema: sales; Owner: shop
--

CREATE TABLE sales.audit (
    day date NOT NULL,
    note jsonb
)
PARTITION BY RANGE (day);


ALTER TABLE sales.audit OWNER TO shop;

SET default_table_access_method = heap;

--
-- Name: audit_24; Type: TABLE; Schema: sales; Owner: shop
--

CREATE TABLE sales.audit_24 (
    day date CONSTRAINT audit_day_not_null NOT NULL,
    note jsonb
);


ALTER TABLE sales.audit_24 OWNER TO shop;

--
-- Name: receipts; Type: TABLE; Schema: sales; Owner: shop
--

CREATE TABLE sales.receipts (
    id bigint NOT NULL,
    store_id integer NOT NULL,
    total numeric,
    tip public.cents,
    paid numeric(8,2),
    day date NOT NULL,
    CONSTRAINT receipts_total_check CHECK ((total > (0)::numeric))
);


ALTER TABLE sales.receipts OWNER TO shop;

--
-- Name: stores; Type: TABLE; Schema: sales; Owner: shop
--

CREATE TABLE sales.stores (
    id integer NOT NULL,
    name character varying(40) NOT NULL,
    state public.mood DEFAULT 'calm'::public.mood,
    opened timestamp with time zone,
    tags text[],
    area point,
    token uuid
);


ALTER TABLE sales.stores OWNER TO shop;

--
-- Name: TABLE stores; Type: COMMENT; Schema: sales; Owner: shop
--

COMMENT ON TABLE sales.stores IS 'It''s; fine';


--
-- Name: busy; Type: VIEW; Schema: sales; Owner: shop
--

CREATE VIEW sales.busy AS
 SELECT s.name,
    sum(r.paid) AS paid
   FROM (sales.stores s
     JOIN sales.receipts r ON ((r.store_id = s.id)))
  WHERE (((s.name)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[])) AND (r.day > '2024-01-01'::date))
  GROUP BY s.name;


ALTER VIEW sales.busy OWNER TO shop;

--
-- Name: names; Type: MATERIALIZED VIEW; Schema: sales; Owner: shop
--

CREATE MATERIALIZED VIEW sales.names AS
 SELECT name
   FROM sales.stores
  WHERE ((name)::text ~~ 'a%'::text)
  WITH NO DATA;


ALTER MATERIALIZED VIEW sales.names OWNER TO shop;

--
-- Name: old_stores; Type: TABLE; Schema: sales; Owner: shop
--

CREATE TABLE sales.old_stores (
    closed date
)
INHERITS (sales.stores);


ALTER TABLE sales.old_stores OWNER TO shop;

--
-- Name: receipts_id_seq; Type: SEQUENCE; Schema: sales; Owner: shop
--

ALTER TABLE sales.receipts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME sales.receipts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: stores_id_seq; Type: SEQUENCE; Schema: sales; Owner: shop
--

CREATE SEQUENCE sales.stores_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE sales.stores_id_seq OWNER TO shop;

--
-- Name: stores_id_seq; Type: SEQUENCE OWNED BY; Schema: sales; Owner: shop
--

ALTER SEQUENCE sales.stores_id_seq OWNED BY sales.stores.id;


--
-- Name: audit_24; Type: TABLE ATTACH; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.audit ATTACH PARTITION sales.audit_24 FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');


--
-- Name: old_stores id; Type: DEFAULT; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.old_stores ALTER COLUMN id SET DEFAULT nextval('sales.stores_id_seq'::regclass);


--
-- Name: old_stores state; Type: DEFAULT; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.old_stores ALTER COLUMN state SET DEFAULT 'calm'::public.mood;


--
-- Name: stores id; Type: DEFAULT; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.stores ALTER COLUMN id SET DEFAULT nextval('sales.stores_id_seq'::regclass);


--
-- Name: receipts receipts_pkey; Type: CONSTRAINT; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (id);


--
-- Name: stores stores_name_key; Type: CONSTRAINT; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.stores
    ADD CONSTRAINT stores_name_key UNIQUE (name);


--
-- Name: stores stores_pkey; Type: CONSTRAINT; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.stores
    ADD CONSTRAINT stores_pkey PRIMARY KEY (id);


--
-- Name: receipts_day_idx; Type: INDEX; Schema: sales; Owner: shop
--

CREATE INDEX receipts_day_idx ON sales.receipts USING btree (day);


--
-- Name: stores t; Type: TRIGGER; Schema: sales; Owner: shop
--

CREATE TRIGGER t BEFORE INSERT ON sales.stores FOR EACH ROW EXECUTE FUNCTION public.touch();


--
-- Name: receipts receipts_store_id_fkey; Type: FK CONSTRAINT; Schema: sales; Owner: shop
--

ALTER TABLE ONLY sales.receipts
    ADD CONSTRAINT receipts_store_id_fkey FOREIGN KEY (store_id) REFERENCES sales.stores(id);


--
-- PostgreSQL database dump complete
--

\unrestrict 0123456789

