-- Experiments. Each has three runs, whose ids are in the order of its arms.

CREATE TABLE experiments (
    id          INTEGER PRIMARY KEY,
    task_id     BIGINT NOT NULL REFERENCES tasks,
    baseline    TEXT NOT NULL,
    candidate   TEXT NOT NULL,
    launched_by TEXT NOT NULL,
    launched_at BIGINT NOT NULL,
    -- Decides on which side each output is shown. It never leaves the server.
    secret      BLOB NOT NULL
);

ALTER TABLE runs ADD COLUMN experiment_id BIGINT;
-- Set where an arm uses another output mode than its version's.
ALTER TABLE runs ADD COLUMN output_mode TEXT;
CREATE INDEX runs_by_experiment ON runs (experiment_id) WHERE experiment_id IS NOT NULL;

-- Apart from `outputs`, so that nothing that reviews or publishes can reach them.
CREATE TABLE trial_outputs (
    item_id BIGINT PRIMARY KEY REFERENCES items,
    flags   TEXT NOT NULL,
    value   TEXT NOT NULL
);

-- One vote for each article, so that the votes are independent of each other.
CREATE TABLE votes (
    experiment_id BIGINT NOT NULL REFERENCES experiments,
    article_key   BIGINT NOT NULL REFERENCES articles,
    voter         TEXT NOT NULL,
    -- Null for a tie.
    for_candidate BOOLEAN,
    PRIMARY KEY (experiment_id, article_key)
);

CREATE TABLE article_sets (
    name        TEXT NOT NULL,
    article_key BIGINT NOT NULL REFERENCES articles,
    PRIMARY KEY (name, article_key)
);
