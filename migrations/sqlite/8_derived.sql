-- Counts and the search index. Both are derived from the other tables, and may trail them.

-- Articles of which something has changed since they were counted. Written under the lock on outputs.
CREATE TABLE uncounted (
    task_id     BIGINT NOT NULL,
    article_key BIGINT NOT NULL,
    PRIMARY KEY (task_id, article_key)
) WITHOUT ROWID;

-- What each article adds to `counts`, so that it can be taken out again. A run of 0 is none.
CREATE TABLE counted (
    task_id     BIGINT NOT NULL,
    article_key BIGINT NOT NULL,
    census      BIGINT NOT NULL,
    run_id      BIGINT NOT NULL,
    label       TEXT NOT NULL,
    PRIMARY KEY (task_id, article_key, census, run_id, label)
) WITHOUT ROWID;

CREATE TABLE counts (
    census  BIGINT NOT NULL,
    run_id  BIGINT NOT NULL,
    task_id BIGINT NOT NULL,
    label   TEXT NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (census, run_id, task_id, label)
) WITHOUT ROWID;

-- The revisions or outputs with an id above `after_id`, up to `last_id`.
CREATE TABLE search_segments (
    id           INTEGER PRIMARY KEY,
    source       TEXT NOT NULL,
    after_id     BIGINT NOT NULL,
    last_id      BIGINT NOT NULL,
    -- One that is not full is its source's latest, and is built again when more has arrived.
    is_full      BOOLEAN NOT NULL,
    -- The article of each text, as LEB128 numbers.
    article_keys BLOB NOT NULL
);

-- The id is the segment's times 4096, plus the shard.
CREATE TABLE search_shards (id INTEGER PRIMARY KEY, postings BLOB NOT NULL);

-- Without statistics SQLite takes each value of any index to match ten rows, and would walk all of
-- a task's outputs to find one article's. These say which indexes only suit a list. They are fixed,
-- so that a query's plan is the same in every installation.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('articles', 'articles_by_language', '1000000 300000 2 1'),
    ('items', 'items_by_state', '1000000 50000 20000 1'),
    ('items', 'items_by_run', '1000000 50000 1'),
    ('outputs', 'outputs_by_task', '1000000 300000 1'),
    ('outputs', 'outputs_by_run', '1000000 50000 1'),
    ('output_flags', 'output_flags_by_name', '1000000 50000 1');
ANALYZE sqlite_schema;
