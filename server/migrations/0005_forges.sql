-- The key with which a webhook's messages are signed.
ALTER TABLE webhooks ADD COLUMN signing_key BLOB NOT NULL DEFAULT x'';
UPDATE webhooks SET signing_key = randomblob(32);

CREATE TABLE forges (
    engine       TEXT PRIMARY KEY COLLATE NOCASE REFERENCES engines ON DELETE CASCADE,
    kind         TEXT NOT NULL,
    -- The repository's page.
    url          TEXT NOT NULL UNIQUE COLLATE NOCASE,
    token        TEXT NOT NULL,
    secret       TEXT,
    poll_seconds INTEGER NOT NULL,
    -- The signed deliveries that may bear on a pull request.
    deliveries   INTEGER NOT NULL DEFAULT 0,
    -- When the latest delivery came with the right signature, and with a wrong one.
    accepted_at  INTEGER,
    refused_at   INTEGER,
    -- What went wrong in the latest look at the forge.
    problem      TEXT
) STRICT;

-- They outlast a connection, so that a new one does not obey old commands again.
CREATE TABLE pull_requests (
    url        TEXT NOT NULL COLLATE NOCASE,
    number     INTEGER NOT NULL,
    -- Whether it is closed, and the forge has been told all.
    is_settled INTEGER NOT NULL,
    -- A JSON object: what was asked for, what was started, and what the forge was told.
    record     TEXT NOT NULL,
    PRIMARY KEY (url, number)
) STRICT;
