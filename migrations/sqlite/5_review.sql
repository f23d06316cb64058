-- Checks, the review queue, samples and people's decisions.

ALTER TABLE tasks ADD COLUMN checks TEXT NOT NULL DEFAULT '{}';
-- Counts the changes to `checks`. An output with a lower number is still to be judged again.
ALTER TABLE tasks ADD COLUMN checks_number BIGINT NOT NULL DEFAULT 1;
-- The defect rate that a sample should be able to rule out, as JSON.
ALTER TABLE tasks ADD COLUMN sample_target TEXT NOT NULL DEFAULT '0.01';

-- An ordinary run, a 'regeneration' of one item, or an arm of an 'experiment'.
ALTER TABLE runs ADD COLUMN kind TEXT NOT NULL DEFAULT 'ordinary';
-- The last two are paid from a person's daily budget.
ALTER TABLE runs ADD COLUMN reservation_id BIGINT;

-- The checks among an output's flags, for counting and filtering.
CREATE TABLE output_flags (
    output_id BIGINT NOT NULL REFERENCES outputs,
    name      TEXT NOT NULL,
    gravity   BIGINT NOT NULL,
    PRIMARY KEY (output_id, name)
) WITHOUT ROWID;
CREATE INDEX output_flags_by_name ON output_flags (name, output_id);

-- A check that no longer holds back the outputs of one run.
CREATE TABLE dismissals (
    run_id BIGINT NOT NULL REFERENCES runs,
    name   TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
);

CREATE VIEW open_flags AS
SELECT f.output_id, f.name, f.gravity FROM output_flags f JOIN outputs o ON o.id = f.output_id
WHERE NOT EXISTS (SELECT 1 FROM dismissals d WHERE d.run_id = o.run_id AND d.name = f.name);

-- Published edits whose article has changed under them.
CREATE VIEW outdated_edits AS
SELECT o.id FROM outputs o JOIN published p ON p.output_id = o.id
WHERE o.kind = 'edited' AND EXISTS (
    SELECT 1 FROM field_changes c
    JOIN version_fields f ON f.version_id = o.version_id AND f.field IN (c.field, '*')
    WHERE c.article_key = o.article_key AND c.revision_id > o.revision_id
);

-- The one definition of what keeps an article from being due.
CREATE VIEW standing_outputs AS
SELECT o.id, o.task_id, o.article_key FROM outputs o
WHERE o.status IN ('unread', 'approved') AND (
    EXISTS (SELECT 1 FROM current_outputs c WHERE c.id = o.id)
    OR o.kind = 'edited' AND EXISTS (SELECT 1 FROM outdated_edits e WHERE e.id = o.id)
);

-- Drawn once, when the run ends, from its unflagged outputs up to `last_output_id`.
CREATE TABLE samples (
    run_id         INTEGER PRIMARY KEY REFERENCES runs,
    seed           BIGINT NOT NULL,
    target         TEXT NOT NULL,
    population     BIGINT NOT NULL,
    last_output_id BIGINT NOT NULL
);

CREATE TABLE sample_outputs (
    output_id INTEGER PRIMARY KEY REFERENCES outputs,
    run_id    BIGINT NOT NULL,
    -- The order of the draw, so that what has been read so far is random too.
    place     BIGINT NOT NULL
);
CREATE INDEX sample_outputs_by_run ON sample_outputs (run_id);

-- Derived from the other tables, so that the next output is the first entry of an index.
CREATE TABLE review_queue (
    output_id INTEGER PRIMARY KEY,
    task_id   BIGINT NOT NULL,
    run_id    BIGINT,
    lane      BIGINT NOT NULL,
    place     BIGINT NOT NULL
);
CREATE INDEX review_queue_in_order ON review_queue (lane, place);
CREATE INDEX review_queue_by_task ON review_queue (task_id, lane, place);
CREATE INDEX review_queue_by_run ON review_queue (run_id, lane, place);

-- A claim keeps an output from everyone else. A skip keeps it from the reviewer alone.
CREATE TABLE claims (
    output_id  BIGINT NOT NULL,
    reviewer   TEXT NOT NULL,
    skipped    BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (output_id, reviewer)
);

CREATE TABLE decisions (
    id              INTEGER PRIMARY KEY,
    output_id       BIGINT NOT NULL REFERENCES outputs,
    kind            TEXT NOT NULL,
    reason          TEXT,
    note            TEXT NOT NULL,
    reviewer        TEXT NOT NULL,
    decided_at      BIGINT NOT NULL,
    -- The edit that it made, and the status that undoing it brings back.
    edit_id         BIGINT REFERENCES outputs,
    previous_status TEXT NOT NULL,
    undone          BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX decisions_by_output ON decisions (output_id);
CREATE INDEX decisions_by_reviewer ON decisions (reviewer, output_id);
