-- Drafts, and the daily budget that try-outs count against.

-- A person's unsaved work on a task. The task is named, because it may not exist yet.
CREATE TABLE drafts (
    task        TEXT NOT NULL,
    user_id     BIGINT NOT NULL REFERENCES users,
    -- The version that it started from, or 0 for a new task.
    based_on    BIGINT NOT NULL,
    state       TEXT NOT NULL,
    note        TEXT NOT NULL,
    returned_by TEXT,
    remark      TEXT NOT NULL,
    -- Grows with every change, so that a stale tab cannot overwrite it and nobody accepts unseen text.
    changed_at  BIGINT NOT NULL,
    source      TEXT NOT NULL,
    PRIMARY KEY (task, user_id)
);

-- No row until an admin changes the default.
CREATE TABLE daily_budget (
    id     BIGINT PRIMARY KEY CHECK (id = 1),
    amount BIGINT NOT NULL
);

-- The amount is the worst case until it is settled, so one that a crash leaves behind stays spent.
CREATE TABLE reservations (
    id      INTEGER PRIMARY KEY,
    -- Null for the command line, which has no budget.
    user_id BIGINT REFERENCES users,
    at      BIGINT NOT NULL,
    amount  BIGINT NOT NULL
);
-- What one person has used today.
CREATE INDEX reservations_by_user ON reservations (user_id, at);

-- The reservations whose cost no run accounts for.
CREATE TABLE try_outs (reservation_id BIGINT PRIMARY KEY REFERENCES reservations);
