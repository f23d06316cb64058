-- People and what lets them in. No password or secret is held here, only hashes.

-- Never deleted, so that a name in the audit log always means the same person.
CREATE TABLE users (
    id            INTEGER PRIMARY KEY,
    name          TEXT NOT NULL,
    -- Folded for case and width, so that two people's names cannot differ by those alone.
    folded_name   TEXT NOT NULL UNIQUE,
    role          TEXT NOT NULL,
    -- Argon2id in PHC form, or null until the person has chosen a password.
    password_hash TEXT,
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    added_at      BIGINT NOT NULL,
    signed_in_at  BIGINT
);

-- Sessions, tokens and one-time links share a table, so that one statement ends all of a person's.
CREATE TABLE credentials (
    -- Never reused, so that revoking an old number cannot end a new token.
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hash       BLOB NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    -- Null for a set-up link, whose person does not exist yet.
    user_id    BIGINT REFERENCES users,
    label      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT,
    expires_at BIGINT
);

-- The last few minutes' tries at a password that were wrong, or are still being checked.
CREATE TABLE password_tries (
    -- Hashed, because people type their password into the wrong field.
    name_hash BLOB NOT NULL,
    network   TEXT NOT NULL,
    at        BIGINT NOT NULL
);

-- The audit log's filters.
CREATE INDEX audit_log_by_action ON audit_log (action, id);
