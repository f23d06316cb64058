-- Articles, tasks and the installation's own records.
-- Times are milliseconds since the Unix epoch, and money is billionths of a US dollar.

-- Narrow, because selections and lists scan it.
CREATE TABLE articles (
    key         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    -- The latest revision, and its size in estimated tokens: 0 when its body is blank.
    revision_id BIGINT NOT NULL,
    tokens      BIGINT NOT NULL,
    lang        TEXT,
    -- When it was published, or 0, so that undated articles sort as the oldest.
    dated       BIGINT NOT NULL,
    -- The last import that held it, to notice an id that comes twice without remembering them all.
    seen_in     BIGINT NOT NULL,
    -- A withdrawn article keeps all that it has, but nothing lists, selects or publishes it.
    withdrawn   BOOLEAN NOT NULL DEFAULT FALSE
);
-- Newest first, for the list and for --newest.
CREATE INDEX articles_by_date ON articles (dated, key);
CREATE INDEX articles_by_language ON articles (lang, dated, key);
-- Keys have no gaps, so the size of the archive is the highest less these.
CREATE INDEX articles_withdrawn ON articles (key) WHERE withdrawn;

-- The latest revision's tags, folded for case and width.
CREATE TABLE article_tags (
    article_key BIGINT NOT NULL REFERENCES articles,
    tag         TEXT NOT NULL,
    -- The article's, so that a tag's articles are in the order of the list.
    dated       BIGINT NOT NULL,
    PRIMARY KEY (article_key, tag)
) WITHOUT ROWID;
CREATE INDEX article_tags_by_date ON article_tags (tag, dated, article_key);

-- Immutable, so that any request can be rebuilt.
CREATE TABLE revisions (
    id           INTEGER PRIMARY KEY,
    article_key  BIGINT NOT NULL REFERENCES articles,
    number       BIGINT NOT NULL,
    imported_at  BIGINT NOT NULL,
    hash         BLOB NOT NULL,
    title        TEXT NOT NULL,
    url          TEXT,
    lang         TEXT,
    tags         TEXT NOT NULL,
    published_at BIGINT,
    characters   BIGINT NOT NULL
);

CREATE TABLE revision_texts (
    revision_id INTEGER PRIMARY KEY REFERENCES revisions,
    fields      TEXT NOT NULL,
    body        TEXT NOT NULL
);

-- The fields in which a revision differs from the one before. A first revision has no rows.
CREATE TABLE field_changes (
    article_key BIGINT NOT NULL REFERENCES articles,
    revision_id BIGINT NOT NULL REFERENCES revisions,
    field       TEXT NOT NULL,
    PRIMARY KEY (article_key, revision_id, field)
);

CREATE TABLE tasks (
    id           INTEGER PRIMARY KEY,
    name         TEXT NOT NULL UNIQUE,
    latest       BIGINT NOT NULL,
    -- Outputs of versions before this number are stale.
    current_from BIGINT NOT NULL
);

CREATE TABLE versions (
    id       INTEGER PRIMARY KEY,
    task_id  BIGINT NOT NULL REFERENCES tasks,
    number   BIGINT NOT NULL,
    model    TEXT NOT NULL,
    note     TEXT NOT NULL,
    author   TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    source   TEXT NOT NULL,
    UNIQUE (task_id, number)
);

-- The article fields that a version's templates read, or '*' when that cannot be told.
CREATE TABLE version_fields (
    version_id BIGINT NOT NULL REFERENCES versions,
    field      TEXT NOT NULL,
    PRIMARY KEY (version_id, field)
);

-- Only an admin's edits and additions, so that a new release's prices reach the other models.
CREATE TABLE models (id TEXT PRIMARY KEY, facts TEXT NOT NULL);

-- Application inference profiles, whose ARN does not tell their model.
CREATE TABLE profiles (id TEXT PRIMARY KEY, facts TEXT NOT NULL);

CREATE TABLE audit_log (
    id      INTEGER PRIMARY KEY,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL
);
