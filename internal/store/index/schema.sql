-- Times are Unix nanoseconds, 0 for none. States and classes are their numbers in run.proto:
-- 1 new, 2 running, 3 waiting, 4 done, 5 dead, 6 closed. A reason is an encoded Phrase of phrase.proto.

-- How far each stream has been read, and which incarnation of it.
CREATE TABLE positions (
  stream   TEXT PRIMARY KEY,
  created  INTEGER NOT NULL,
  sequence INTEGER NOT NULL
) STRICT;

-- The last erasure before this file was begun. It has one row once that is known.
CREATE TABLE erasure (at INTEGER NOT NULL) STRICT;

CREATE TABLE runs (
  id                    TEXT NOT NULL UNIQUE,
  shop                  TEXT NOT NULL,
  flow                  TEXT NOT NULL,
  key                   TEXT NOT NULL,
  composed_key          TEXT NOT NULL, -- an earlier release stored a key's accents as they were sent
  label                 TEXT NOT NULL,
  search                TEXT NOT NULL,
  terms                 TEXT NOT NULL, -- keyed hashes: see terms.go
  total                 TEXT NOT NULL,
  currency              TEXT NOT NULL,
  buyer                 TEXT NOT NULL,
  slips                 TEXT NOT NULL,
  state                 INTEGER NOT NULL,
  class                 INTEGER NOT NULL,
  reason                BLOB NOT NULL,
  step                  TEXT NOT NULL,
  destination           TEXT NOT NULL,
  assignee              TEXT NOT NULL,
  event_id              TEXT NOT NULL,
  event_sequence        INTEGER NOT NULL,
  revision              INTEGER NOT NULL,
  created_at            INTEGER NOT NULL,
  updated_at            INTEGER NOT NULL,
  finished_at           INTEGER NOT NULL,
  died_at               INTEGER NOT NULL,
  job_since             INTEGER NOT NULL,
  job_due               INTEGER NOT NULL,
  deaths                INTEGER NOT NULL,
  announced             INTEGER NOT NULL,
  notice_pending        INTEGER NOT NULL,
  personal_since        INTEGER NOT NULL,
  manual                INTEGER NOT NULL,
  bad_outputs           INTEGER NOT NULL,
  took                  INTEGER NOT NULL,
  unstarted             INTEGER NOT NULL,
  direction             INTEGER NOT NULL,
  decision_revision     INTEGER NOT NULL,
  needs                 TEXT NOT NULL,
  needs_since           INTEGER NOT NULL,
  waits_for             INTEGER NOT NULL,
  wake_at               INTEGER NOT NULL,
  wait_definition       TEXT NOT NULL,
  wait_owner            TEXT NOT NULL,
  wait_owner_revision   INTEGER NOT NULL,
  cause                 TEXT NOT NULL,
  batch                 TEXT NOT NULL,
  order_id              INTEGER NOT NULL,
  stop_class            TEXT NOT NULL,
  stop_reason           BLOB NOT NULL,
  resolved_in           INTEGER NOT NULL
) STRICT;

CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX runs_by_shop ON runs (shop, created_at, state, manual, took, order_id);
CREATE INDEX runs_by_state ON runs (state, created_at);
CREATE INDEX runs_by_key ON runs (composed_key);
CREATE INDEX runs_by_event ON runs (event_sequence, search);
CREATE INDEX runs_active ON runs (shop, destination, state, flow, step, job_since, updated_at, id) WHERE destination != '';
CREATE INDEX runs_dead ON runs (shop, flow, class, created_at, step, direction, state) WHERE state = 5;
CREATE INDEX runs_dead_by_time ON runs (created_at, shop, search, state) WHERE state = 5;
CREATE INDEX runs_dead_by_cause ON runs (shop, flow, class, cause, created_at, state) WHERE state = 5;
CREATE INDEX runs_by_batch ON runs (batch) WHERE batch != '';
CREATE INDEX runs_needing ON runs (shop, flow, needs, created_at, needs_since, state) WHERE needs != '' AND state != 5;
CREATE INDEX runs_asleep ON runs (wake_at) WHERE wake_at != 0;
CREATE INDEX runs_awaiting_owner ON runs (wait_owner) WHERE wait_owner != '';
CREATE INDEX runs_with_pending_notice ON runs (created_at) WHERE notice_pending;
CREATE INDEX runs_expirable ON runs (personal_since) WHERE personal_since != 0;
CREATE INDEX runs_trimmable ON runs (revision) WHERE finished_at != 0 AND needs = '' AND NOT notice_pending;
CREATE INDEX runs_kept ON runs (revision) WHERE NOT (finished_at != 0 AND needs = '' AND NOT notice_pending);

-- A count of runs that needs no scan.
CREATE TABLE totals (
  shop  TEXT NOT NULL,
  state INTEGER NOT NULL,
  runs  INTEGER NOT NULL,
  PRIMARY KEY (shop, state)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
  INSERT INTO totals VALUES (new.shop, new.state, 1) ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

CREATE TRIGGER run_moved AFTER UPDATE OF state ON runs WHEN old.state != new.state BEGIN
  UPDATE totals SET runs = runs - 1 WHERE shop = old.shop AND state = old.state;
  INSERT INTO totals VALUES (new.shop, new.state, 1) ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN
  UPDATE totals SET runs = runs - 1 WHERE shop = old.shop AND state = old.state;
END;

-- A count of the sleeping runs, likewise.
CREATE TABLE waits (
  shop       TEXT NOT NULL,
  flow       TEXT NOT NULL,
  step       TEXT NOT NULL,
  definition TEXT NOT NULL,
  waits_for  INTEGER NOT NULL,
  runs       INTEGER NOT NULL,
  PRIMARY KEY (shop, flow, step, definition, waits_for)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER sleeper_added AFTER INSERT ON runs WHEN new.wake_at != 0 BEGIN
  INSERT INTO waits VALUES (new.shop, new.flow, new.step, new.wait_definition, new.waits_for, 1)
    ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

CREATE TRIGGER sleeper_changed AFTER UPDATE ON runs WHEN old.wake_at != 0 OR new.wake_at != 0 BEGIN
  UPDATE waits SET runs = runs - 1 WHERE old.wake_at != 0
    AND (shop, flow, step, definition, waits_for) = (old.shop, old.flow, old.step, old.wait_definition, old.waits_for);
  INSERT INTO waits SELECT new.shop, new.flow, new.step, new.wait_definition, new.waits_for, 1 WHERE new.wake_at != 0
    ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

CREATE TRIGGER sleeper_removed AFTER DELETE ON runs WHEN old.wake_at != 0 BEGIN
  UPDATE waits SET runs = runs - 1
    WHERE (shop, flow, step, definition, waits_for) = (old.shop, old.flow, old.step, old.wait_definition, old.waits_for);
END;

-- What came before its order. It is no run, and only retention reads this.
CREATE TABLE held (
  id             TEXT NOT NULL UNIQUE,
  revision       INTEGER PRIMARY KEY,
  event_sequence INTEGER NOT NULL,
  updated_at     INTEGER NOT NULL
) STRICT;

CREATE TRIGGER held_started AFTER INSERT ON runs BEGIN
  DELETE FROM held WHERE id = new.id;
END;

-- The runs and the orders that were opened in each hour, for the charts.
CREATE TABLE hours (
  start         INTEGER NOT NULL,
  shop          TEXT NOT NULL,
  runs          INTEGER NOT NULL,
  manual        INTEGER NOT NULL,
  orders        INTEGER NOT NULL,
  manual_orders INTEGER NOT NULL,
  PRIMARY KEY (start, shop)
) STRICT, WITHOUT ROWID;

-- An order is the runs that have one order_id. first_at and last_at bound their created_at.
CREATE TABLE orders (
  id          INTEGER PRIMARY KEY,
  shop        TEXT NOT NULL,
  first_at    INTEGER NOT NULL,
  last_at     INTEGER NOT NULL,
  runs        INTEGER NOT NULL,
  manual_runs INTEGER NOT NULL
) STRICT;

CREATE TRIGGER order_joined AFTER INSERT ON runs BEGIN
  INSERT INTO orders VALUES (new.order_id, new.shop, new.created_at, new.created_at, 1, new.manual) ON CONFLICT DO UPDATE
    SET first_at = min(first_at, new.created_at), last_at = max(last_at, new.created_at), runs = runs + 1,
      manual_runs = manual_runs + new.manual;
END;

CREATE TRIGGER order_revised AFTER UPDATE ON runs
WHEN (old.order_id, old.created_at, old.manual) != (new.order_id, new.created_at, new.manual) BEGIN
  UPDATE orders SET runs = runs - 1, manual_runs = manual_runs - old.manual WHERE id = old.order_id;
  DELETE FROM orders WHERE id = old.order_id AND runs = 0;
  INSERT INTO orders VALUES (new.order_id, new.shop, new.created_at, new.created_at, 1, new.manual) ON CONFLICT DO UPDATE
    SET first_at = min(first_at, new.created_at), last_at = max(last_at, new.created_at), runs = runs + 1,
      manual_runs = manual_runs + new.manual;
END;

CREATE TRIGGER order_left AFTER DELETE ON runs BEGIN
  UPDATE orders SET runs = runs - 1, manual_runs = manual_runs - old.manual WHERE id = old.order_id;
  DELETE FROM orders WHERE id = old.order_id AND runs = 0;
END;

CREATE TRIGGER order_added AFTER INSERT ON orders BEGIN
  INSERT INTO hours VALUES (new.first_at - new.first_at % 3600000000000, new.shop, 0, 0, 1, new.manual_runs > 0)
    ON CONFLICT DO UPDATE SET orders = orders + 1, manual_orders = manual_orders + (new.manual_runs > 0);
END;

CREATE TRIGGER order_moved AFTER UPDATE ON orders
WHEN (old.first_at, old.manual_runs > 0) != (new.first_at, new.manual_runs > 0) BEGIN
  UPDATE hours SET orders = orders - 1, manual_orders = manual_orders - (old.manual_runs > 0)
    WHERE start = old.first_at - old.first_at % 3600000000000 AND shop = old.shop;
  INSERT INTO hours VALUES (new.first_at - new.first_at % 3600000000000, new.shop, 0, 0, 1, new.manual_runs > 0)
    ON CONFLICT DO UPDATE SET orders = orders + 1, manual_orders = manual_orders + (new.manual_runs > 0);
END;

CREATE TRIGGER order_removed AFTER DELETE ON orders BEGIN
  UPDATE hours SET orders = orders - 1, manual_orders = manual_orders - (old.manual_runs > 0)
    WHERE start = old.first_at - old.first_at % 3600000000000 AND shop = old.shop;
END;

-- For search: a row for each created_at, which is its rowid. unsearched queues those to write again.
CREATE VIRTUAL TABLE trigrams USING fts5 (
  search, terms, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1'
);
CREATE TABLE unsearched (created_at INTEGER PRIMARY KEY) STRICT;

CREATE TRIGGER run_entered AFTER INSERT ON runs BEGIN
  INSERT INTO hours VALUES (new.created_at - new.created_at % 3600000000000, new.shop, 1, new.manual, 0, 0)
    ON CONFLICT DO UPDATE SET runs = runs + 1, manual = manual + new.manual;
  INSERT INTO unsearched VALUES (new.created_at) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER run_revised AFTER UPDATE ON runs
WHEN (old.created_at, old.manual, old.search, old.terms) != (new.created_at, new.manual, new.search, new.terms) BEGIN
  UPDATE hours SET runs = runs - 1, manual = manual - old.manual
    WHERE start = old.created_at - old.created_at % 3600000000000 AND shop = old.shop;
  INSERT INTO hours VALUES (new.created_at - new.created_at % 3600000000000, new.shop, 1, new.manual, 0, 0)
    ON CONFLICT DO UPDATE SET runs = runs + 1, manual = manual + new.manual;
  INSERT INTO unsearched VALUES (old.created_at), (new.created_at) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER run_left AFTER DELETE ON runs BEGIN
  UPDATE hours SET runs = runs - 1, manual = manual - old.manual
    WHERE start = old.created_at - old.created_at % 3600000000000 AND shop = old.shop;
  INSERT INTO unsearched VALUES (old.created_at) ON CONFLICT DO NOTHING;
END;

CREATE TABLE events (
  sequence    INTEGER PRIMARY KEY,
  id          TEXT NOT NULL,
  shop        TEXT NOT NULL,
  source      TEXT NOT NULL,
  type        TEXT NOT NULL,
  size        INTEGER NOT NULL,
  received_at INTEGER NOT NULL,
  rest        INTEGER NOT NULL DEFAULT 0 -- it is in META, as what an erasure has kept of a batch
) STRICT;

CREATE INDEX events_by_id ON events (id);
CREATE INDEX events_by_shop ON events (shop);
CREATE INDEX events_rest ON events (sequence) WHERE rest;

-- From the verdicts. A newer finding of a flow about a record replaces the older.
CREATE TABLE findings (
  event_sequence INTEGER NOT NULL,
  position       INTEGER NOT NULL,
  flow           TEXT NOT NULL,
  event_id       TEXT NOT NULL,
  effect         INTEGER NOT NULL,
  key            TEXT NOT NULL,
  label          TEXT NOT NULL,
  search         TEXT NOT NULL,
  run            TEXT NOT NULL,
  reason         BLOB NOT NULL,
  PRIMARY KEY (event_sequence, position, flow)
) STRICT, WITHOUT ROWID;

CREATE INDEX findings_by_run ON findings (run) WHERE run != '';
