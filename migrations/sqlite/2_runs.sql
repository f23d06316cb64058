-- Runs, their work, and the outputs that they make.

-- A process that does work. All its claims lapse together when it stops renewing its lease.
CREATE TABLE workers (token BIGINT PRIMARY KEY, expires_at BIGINT NOT NULL);

-- Every transaction that changes a run's items, attempts or jobs locks this row first.
CREATE TABLE runs (
    id               INTEGER PRIMARY KEY,
    task_id          BIGINT NOT NULL REFERENCES tasks,
    version_id       BIGINT NOT NULL REFERENCES versions,
    route            TEXT NOT NULL,
    endpoint         TEXT NOT NULL,
    keep_files       BOOLEAN NOT NULL,
    launched_by      TEXT NOT NULL,
    launched_at      BIGINT NOT NULL,
    planned_cost     BIGINT NOT NULL,
    planned_seconds  BIGINT NOT NULL,
    state            TEXT NOT NULL,
    pause            TEXT,
    ended_at         BIGINT,
    -- No batch job is made while the first few items are tried on demand.
    probing          BOOLEAN NOT NULL DEFAULT FALSE,
    next_job_at      BIGINT NOT NULL DEFAULT 0,
    cap              BIGINT,
    spent            BIGINT NOT NULL DEFAULT 0,
    reserved         BIGINT NOT NULL DEFAULT 0,
    -- Items by state, kept here so that progress never counts rows.
    total            BIGINT NOT NULL DEFAULT 0,
    sent             BIGINT NOT NULL DEFAULT 0,
    usable           BIGINT NOT NULL DEFAULT 0,
    failed           BIGINT NOT NULL DEFAULT 0,
    cancelled        BIGINT NOT NULL DEFAULT 0,
    -- Running totals that no query filters on, such as tokens and recent failures.
    tally            TEXT NOT NULL DEFAULT '{}',
    -- The model's facts and prices as they were at launch.
    model            TEXT NOT NULL
);
-- What the worker polls.
CREATE INDEX runs_by_state ON runs (state);

CREATE TABLE items (
    id          INTEGER PRIMARY KEY,
    run_id      BIGINT NOT NULL REFERENCES runs,
    -- Null in an experiment, whose items keep no article from other runs.
    task_id     BIGINT,
    article_key BIGINT NOT NULL,
    revision_id BIGINT NOT NULL,
    state       TEXT NOT NULL DEFAULT 'pending',
    -- Whether it waits for a batch job or for a call.
    batched     BOOLEAN NOT NULL,
    not_before  BIGINT NOT NULL DEFAULT 0,
    cause       TEXT,
    -- Its failures so far, and what the next attempt does differently.
    retries     TEXT
);
CREATE INDEX items_by_run ON items (run_id, id);
-- What dispatch claims.
CREATE INDEX items_pending ON items (run_id, batched, id) WHERE state = 'pending';
-- Prevents two runs from paying for the same article at once.
CREATE UNIQUE INDEX items_unfinished ON items (task_id, article_key) WHERE state IN ('pending', 'sent');
-- The run page's filter, and its counts of failures.
CREATE INDEX items_by_state ON items (run_id, state, id);

CREATE TABLE jobs (
    id           INTEGER PRIMARY KEY,
    run_id       BIGINT NOT NULL REFERENCES runs,
    -- Both are stored before Bedrock hears them, so that a crash cannot make a second job.
    name         TEXT NOT NULL UNIQUE,
    token        TEXT NOT NULL,
    model        TEXT NOT NULL,
    arn          TEXT,
    stage        TEXT NOT NULL,
    worker       BIGINT,
    next_step_at BIGINT NOT NULL DEFAULT 0,
    -- Steps taken in this stage, which set the wait before the next.
    steps        BIGINT NOT NULL DEFAULT 0,
    -- Steps in a row that the provider failed.
    failures     BIGINT NOT NULL DEFAULT 0,
    records      BIGINT NOT NULL DEFAULT 0,
    processed    BIGINT NOT NULL DEFAULT 0,
    message      TEXT,
    timeline     TEXT NOT NULL
);
CREATE INDEX jobs_by_run ON jobs (run_id);
CREATE INDEX jobs_by_stage ON jobs (stage);

-- Committed before it is sent. It goes from 'sent' to 'received' (the reply is stored) to 'settled'.
CREATE TABLE attempts (
    id              INTEGER PRIMARY KEY,
    run_id          BIGINT NOT NULL,
    item_id         BIGINT NOT NULL REFERENCES items,
    job_id          BIGINT REFERENCES jobs,
    route           TEXT NOT NULL,
    state           TEXT NOT NULL DEFAULT 'sent',
    -- Who makes the call or judges the reply. A record in a job belongs to no one until it is read.
    worker          BIGINT,
    takeovers       BIGINT NOT NULL DEFAULT 0,
    sent_at         BIGINT NOT NULL,
    received_at     BIGINT,
    -- With the version and the revision, the adjustment rebuilds the request that has this hash.
    request_hash    BLOB NOT NULL,
    adjustment      TEXT,
    estimated_input BIGINT NOT NULL,
    reserved        BIGINT NOT NULL,
    cost            BIGINT NOT NULL DEFAULT 0,
    usage           TEXT,
    cause           TEXT,
    message         TEXT
);
CREATE INDEX attempts_by_item ON attempts (item_id);
-- What is left of a job after its output is read.
CREATE INDEX attempts_by_job ON attempts (job_id, id) WHERE job_id IS NOT NULL;
-- What a dead worker left behind.
CREATE INDEX attempts_claimed ON attempts (run_id, worker) WHERE worker IS NOT NULL;
-- The run page's failures by cause.
CREATE INDEX attempts_by_cause ON attempts (run_id, cause, id) WHERE cause IS NOT NULL;

-- Compressed with Zstandard.
CREATE TABLE replies (attempt_id INTEGER PRIMARY KEY REFERENCES attempts, body BLOB NOT NULL);

-- Narrow, so that coverage and publishing touch no payload. Numbered under the lock on outputs.
CREATE TABLE outputs (
    id             INTEGER PRIMARY KEY,
    task_id        BIGINT NOT NULL,
    article_key    BIGINT NOT NULL,
    revision_id    BIGINT NOT NULL,
    kind           TEXT NOT NULL,
    -- Who imported or edited it.
    author         TEXT,
    -- An imported output has none, and so is never current.
    version_id     BIGINT REFERENCES versions,
    run_id         BIGINT,
    -- Unique, so that an item never gives two outputs.
    item_id        BIGINT UNIQUE REFERENCES items,
    created_at     BIGINT NOT NULL,
    -- What people decided last.
    status         TEXT NOT NULL DEFAULT 'unread',
    -- Whether it has a flag that is not dismissed.
    flagged        BOOLEAN NOT NULL DEFAULT FALSE,
    -- Which change of its task's checks judged it.
    checks_number  BIGINT NOT NULL DEFAULT 0,
    fingerprint    BIGINT,
    -- It was flagged when its run's sample was drawn, so the sample says nothing of it.
    outside_sample BOOLEAN NOT NULL DEFAULT FALSE
);
-- Whether an article is due, and its page.
CREATE INDEX outputs_by_article ON outputs (article_key, task_id, version_id, revision_id);
-- The filters of the list of outputs.
CREATE INDEX outputs_by_run ON outputs (run_id, id);
CREATE INDEX outputs_by_task ON outputs (task_id, id);
CREATE INDEX outputs_by_status ON outputs (status, id) WHERE status <> 'unread';
-- Finds the same output for another article.
CREATE INDEX outputs_by_fingerprint ON outputs (fingerprint, task_id, id) WHERE fingerprint IS NOT NULL;
-- The few of a run that are flagged, that were freed after its sample, and that people have read.
CREATE INDEX outputs_flagged ON outputs (run_id, status, flagged) WHERE flagged;
CREATE INDEX outputs_freed ON outputs (run_id) WHERE outside_sample AND NOT flagged;
CREATE INDEX outputs_read ON outputs (run_id, status) WHERE status <> 'unread';

CREATE TABLE output_values (
    output_id INTEGER PRIMARY KEY REFERENCES outputs,
    flags     TEXT NOT NULL,
    value     TEXT NOT NULL
);

-- The other tasks' outputs that an item's templates read, frozen at launch.
CREATE TABLE item_inputs (
    item_id   BIGINT NOT NULL REFERENCES items,
    output_id BIGINT NOT NULL REFERENCES outputs,
    PRIMARY KEY (item_id, output_id)
);

-- The one definition of "not stale".
CREATE VIEW current_outputs AS
SELECT o.id, o.task_id, o.article_key
FROM outputs o
JOIN versions v ON v.id = o.version_id
JOIN tasks t ON t.id = o.task_id
WHERE v.number >= t.current_from AND NOT EXISTS (
    SELECT 1 FROM field_changes c
    JOIN version_fields f ON f.version_id = o.version_id AND f.field IN (c.field, '*')
    WHERE c.article_key = o.article_key AND c.revision_id > o.revision_id
);

CREATE TABLE published (
    task_id     BIGINT NOT NULL,
    article_key BIGINT NOT NULL,
    output_id   BIGINT NOT NULL UNIQUE REFERENCES outputs,
    PRIMARY KEY (task_id, article_key)
) WITHOUT ROWID;

-- Every change to `published`, in the order of committing. A null stands for nothing published.
CREATE TABLE publication_changes (
    id                 INTEGER PRIMARY KEY,
    task_id            BIGINT NOT NULL,
    article_key        BIGINT NOT NULL,
    previous_output_id BIGINT,
    output_id          BIGINT,
    at                 BIGINT NOT NULL
);

-- A decision to publish many outputs at once: a run's sign-off, a policy's, or an import.
CREATE TABLE publications (
    id           INTEGER PRIMARY KEY,
    run_id       BIGINT REFERENCES runs,
    published_by TEXT NOT NULL,
    published_at BIGINT NOT NULL,
    undone_at    BIGINT
);

-- The outputs that a publication covers, for as long as it stands.
CREATE TABLE publication_outputs (
    output_id      INTEGER PRIMARY KEY REFERENCES outputs,
    publication_id BIGINT NOT NULL
);
