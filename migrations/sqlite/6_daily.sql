-- The daily loop: automatic runs and the changes feed.

-- An import that is under way, or that crashed not long ago. Automatic runs wait for it.
CREATE TABLE imports (token BIGINT PRIMARY KEY, expires_at BIGINT NOT NULL);

-- No row until an admin first changes a task's switches.
CREATE TABLE automations (
    task_id         BIGINT PRIMARY KEY REFERENCES tasks,
    live_version_id BIGINT NOT NULL REFERENCES versions,
    daily_cap       BIGINT NOT NULL,
    -- The last revision when automatic runs were switched on, or null while they are off.
    runs_after      BIGINT,
    -- The last output that the publishing policy has passed, or null while it is off.
    publishes_after BIGINT,
    -- The last run that had ended when a setting changed. What later ones cancel waits for the next change.
    changed_after   BIGINT NOT NULL,
    -- Why the last launch failed, and when to try another.
    problem         TEXT,
    next_launch_at  BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE automatic_runs (run_id BIGINT PRIMARY KEY REFERENCES runs);

-- The articles whose failed or cancelled items automatic runs skip.
CREATE INDEX items_given_up ON items (article_key, task_id) WHERE state IN ('failed', 'cancelled');

-- The feed's pages, and whether a later change replaces one.
CREATE INDEX publication_changes_by_task ON publication_changes (task_id, id);
CREATE INDEX publication_changes_by_article ON publication_changes (article_key, task_id, id);
