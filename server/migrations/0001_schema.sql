-- Times are seconds since 1970. A tally is a JSON object of counts.

CREATE TABLE coordinator (
    -- Random, so that workers can tell one coordinator's database from another's.
    id TEXT NOT NULL
) STRICT;
INSERT INTO coordinator VALUES (lower(hex(randomblob(16))));

CREATE TABLE accounts (
    id            INTEGER PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role          TEXT NOT NULL,
    trusted       INTEGER NOT NULL,
    disabled      INTEGER NOT NULL DEFAULT FALSE,
    -- Whether it stands for whoever can read the data directory.
    local         INTEGER NOT NULL DEFAULT FALSE,
    -- Argon2id, as a PHC string.
    password_hash TEXT,
    created_at    INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;

-- A browser session is a token that expires and has its account's role.
CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL CHECK (kind IN ('token', 'session')),
    sha256     BLOB NOT NULL UNIQUE,
    account_id INTEGER NOT NULL REFERENCES accounts,
    name       TEXT,
    role       TEXT,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    expires_at INTEGER,
    revoked_at INTEGER
) STRICT;
CREATE INDEX tokens_by_account ON tokens (account_id);

CREATE VIEW token_owners AS
SELECT tokens.id AS token_id, accounts.name AS owner
FROM tokens JOIN accounts ON accounts.id = account_id;

CREATE VIEW rights AS
SELECT tokens.id, sha256, account_id, accounts.name AS owner, tokens.role AS token_role,
       accounts.role AS account_role, trusted, expires_at
FROM tokens JOIN accounts ON accounts.id = account_id
WHERE revoked_at IS NULL AND NOT disabled;

-- The coordinator watches this number, to learn when the rights that it remembers are out of date.
CREATE TABLE rights_version (number INTEGER NOT NULL) STRICT;
INSERT INTO rights_version VALUES (0);
CREATE TRIGGER account_changed AFTER UPDATE ON accounts
BEGIN UPDATE rights_version SET number = number + 1; END;
CREATE TRIGGER token_changed AFTER UPDATE ON tokens
BEGIN UPDATE rights_version SET number = number + 1; END;
CREATE TRIGGER token_deleted AFTER DELETE ON tokens
BEGIN UPDATE rights_version SET number = number + 1; END;

CREATE TABLE invitations (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256     BLOB NOT NULL UNIQUE,
    role       TEXT NOT NULL,
    trusted    INTEGER NOT NULL,
    -- The account whose password it resets, if it does not make a new one.
    account_id INTEGER REFERENCES accounts,
    -- Nobody invites the first admin.
    invited_by INTEGER REFERENCES accounts,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE VIEW open_invitations AS
SELECT *, (SELECT name FROM accounts WHERE accounts.id = account_id) AS account,
          (SELECT name FROM accounts WHERE accounts.id = invited_by) AS inviter
FROM invitations WHERE expires_at > unixepoch();

-- What counts against the quotas of untrusted developers.
CREATE TABLE uploads (
    account_id INTEGER NOT NULL REFERENCES accounts,
    sha256     BLOB NOT NULL,
    bytes      INTEGER NOT NULL,
    PRIMARY KEY (account_id, sha256)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit_log (
    id     INTEGER PRIMARY KEY,
    at     INTEGER NOT NULL DEFAULT (unixepoch()),
    actor  TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL
) STRICT;

CREATE TABLE workers (
    id        INTEGER PRIMARY KEY,
    token_id  INTEGER NOT NULL REFERENCES tokens,
    key       TEXT NOT NULL,
    name      TEXT NOT NULL,
    cpu       TEXT NOT NULL,
    joined_at INTEGER NOT NULL DEFAULT (unixepoch()),
    -- Over all of its stored pairs, counted or not.
    pairs_given  INTEGER NOT NULL DEFAULT 0,
    core_seconds REAL NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX workers_by_key ON workers (token_id, key);

CREATE TABLE tests (
    id             INTEGER PRIMARY KEY,
    author         TEXT NOT NULL,
    submission_key TEXT NOT NULL,
    -- Copied from the spec, for filters and searches.
    engine         TEXT NOT NULL,
    keywords       TEXT NOT NULL,
    -- An elomill.v1.Spec.
    spec           BLOB NOT NULL,
    openings       INTEGER NOT NULL,
    -- The series that started it.
    series_id      INTEGER REFERENCES series,
    created_at     INTEGER NOT NULL DEFAULT (unixepoch()),
    state          TEXT NOT NULL DEFAULT 'pending',
    approved       INTEGER NOT NULL DEFAULT TRUE,
    reason         TEXT,
    failure        TEXT,
    -- An elomill.v1.Side.
    failed_side    INTEGER,
    -- An elomill.v1.Measurement.
    bench          BLOB,
    -- Pairs with a lower arrival count, unless their worker is excluded. The tally is their sum.
    horizon        INTEGER NOT NULL DEFAULT 0,
    tally          TEXT NOT NULL,
    ended_at       INTEGER,
    -- Lists show the highest first.
    rank           INTEGER AS (CASE WHEN ended_at IS NOT NULL THEN 0 WHEN state = 'running' THEN 2 ELSE 1 END)
) STRICT;
CREATE INDEX tests_by_submission ON tests (submission_key);
CREATE INDEX tests_by_end ON tests (ended_at);
CREATE INDEX tests_in_lists ON tests (rank, ended_at, id, state, keywords);
CREATE INDEX tests_by_engine ON tests (engine, rank, ended_at);
CREATE INDEX tests_by_author ON tests (author, rank, ended_at);

CREATE TABLE trails (
    test_id     INTEGER PRIMARY KEY REFERENCES tests,
    -- A JSON array of the pentanomial counts at even steps through the counted pairs.
    checkpoints TEXT NOT NULL
) STRICT;

-- A tune's values at even steps through its counted pairs. The last step has the present ones.
CREATE TABLE waypoints (
    test_id INTEGER NOT NULL REFERENCES tests,
    step    INTEGER NOT NULL,
    pairs   INTEGER NOT NULL,
    -- 64-bit floats, least significant byte first, in the order of the parameters.
    floats  BLOB NOT NULL,
    PRIMARY KEY (test_id, step)
) STRICT;

-- The Zobrist keys of the openings that an engine's `genfens` has given.
CREATE TABLE generated_openings (
    test_id INTEGER NOT NULL REFERENCES tests,
    key     INTEGER NOT NULL,
    PRIMARY KEY (test_id, key)
) STRICT, WITHOUT ROWID;

-- Numbered from the same count as tests. Its state follows from those of its members' tests.
CREATE TABLE series (
    id             INTEGER PRIMARY KEY,
    author         TEXT NOT NULL,
    submission_key TEXT NOT NULL,
    name           TEXT NOT NULL,
    kind           TEXT NOT NULL,
    cores_per_game INTEGER NOT NULL,
    created_at     INTEGER NOT NULL DEFAULT (unixepoch()),
    UNIQUE (submission_key, author)
) STRICT;

CREATE TABLE members (
    series_id INTEGER NOT NULL REFERENCES series,
    place     INTEGER NOT NULL,
    -- An elomill.v1.Plan.Member.
    planned   BLOB NOT NULL,
    -- A SHA-256 of all that decides the result of its test, if that may be used again.
    identity  BLOB,
    test_id   INTEGER REFERENCES tests,
    PRIMARY KEY (series_id, place)
) STRICT;
CREATE INDEX members_by_identity ON members (identity) WHERE identity NOT NULL;
CREATE INDEX members_by_test ON members (test_id) WHERE test_id NOT NULL;

-- The series that may have a test to start. A row goes in with the verdict that causes it.
CREATE TABLE series_due (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    series_id INTEGER NOT NULL REFERENCES series
) STRICT;
CREATE TRIGGER member_ended AFTER UPDATE OF state ON tests
WHEN new.state != old.state AND new.state NOT IN ('pending', 'running')
BEGIN
    INSERT INTO series_due (series_id) SELECT series_id FROM members WHERE test_id = new.id;
END;

CREATE TABLE pairs (
    test_id      INTEGER NOT NULL REFERENCES tests,
    pair_index   INTEGER NOT NULL,
    arrival      INTEGER NOT NULL,
    worker_id    INTEGER NOT NULL REFERENCES workers,
    -- Dev's half points, and the elomill.v1.Ending, of its game with each colour.
    white_points INTEGER NOT NULL,
    white_ending INTEGER NOT NULL,
    black_points INTEGER NOT NULL,
    black_ending INTEGER NOT NULL,
    -- Whether it starts from a generated opening that was used before, and so never counts.
    is_repeat    INTEGER NOT NULL,
    PRIMARY KEY (test_id, pair_index)
) STRICT, WITHOUT ROWID;

-- Apart from the results, so that retention can drop the moves and never touch those.
CREATE TABLE moves (
    test_id    INTEGER NOT NULL,
    pair_index INTEGER NOT NULL,
    -- An elomill.v1.Pair, compressed with zstd.
    games      BLOB NOT NULL,
    PRIMARY KEY (test_id, pair_index)
) STRICT;

CREATE TABLE faults (
    test_id    INTEGER NOT NULL REFERENCES tests,
    arrival    INTEGER NOT NULL,
    game       INTEGER NOT NULL,
    pair_index INTEGER NOT NULL,
    worker_id  INTEGER NOT NULL REFERENCES workers,
    ending     INTEGER NOT NULL,
    -- An elomill.v1.Evidence.
    evidence   BLOB NOT NULL,
    PRIMARY KEY (test_id, arrival, game)
) STRICT;

CREATE TABLE contributions (
    test_id   INTEGER NOT NULL REFERENCES tests,
    worker_id INTEGER NOT NULL REFERENCES workers,
    standing  TEXT NOT NULL,
    nps       INTEGER,
    -- The audits in which the worker took part, and those in which it stood alone.
    compared  INTEGER NOT NULL,
    outvoted  INTEGER NOT NULL,
    pairs     INTEGER NOT NULL,
    tally     TEXT NOT NULL,
    PRIMARY KEY (test_id, worker_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE leases (
    test_id    INTEGER NOT NULL REFERENCES tests,
    id         INTEGER NOT NULL,
    worker_id  INTEGER NOT NULL REFERENCES workers,
    first_pair INTEGER NOT NULL,
    end_pair   INTEGER NOT NULL,
    lapsed     INTEGER NOT NULL,
    PRIMARY KEY (test_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
    id       INTEGER PRIMARY KEY,
    test_id  INTEGER NOT NULL REFERENCES tests,
    at       INTEGER NOT NULL DEFAULT (unixepoch()),
    severity TEXT NOT NULL,
    text     TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_test ON events (test_id, id);

CREATE TABLE webhooks (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    url        TEXT NOT NULL,
    format     TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    last_error TEXT
) STRICT;

CREATE TABLE deliveries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook_id INTEGER NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    test_id    INTEGER NOT NULL REFERENCES tests,
    failures   INTEGER NOT NULL DEFAULT 0,
    due_at     INTEGER NOT NULL DEFAULT 0
) STRICT;

-- In the verdict's own transaction, so that no crash can come between the two.
CREATE TRIGGER queue_deliveries AFTER UPDATE OF state ON tests
WHEN new.state != old.state AND new.state NOT IN ('pending', 'running', 'stopped')
BEGIN
    INSERT INTO deliveries (webhook_id, test_id) SELECT id, new.id FROM webhooks;
END;

-- One-use codes that log a browser in as whoever can read the data directory.
CREATE TABLE tickets (
    sha256     BLOB PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE engines (
    name       TEXT PRIMARY KEY COLLATE NOCASE,
    url        TEXT NOT NULL,
    added_by   TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;

-- The names under which forms know some of the blobs.
CREATE TABLE named_files (
    shelf      TEXT NOT NULL,
    name       TEXT NOT NULL COLLATE NOCASE,
    sha256     BLOB NOT NULL,
    bytes      INTEGER NOT NULL,
    openings   INTEGER,
    chess960   INTEGER,
    added_by   TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    PRIMARY KEY (shelf, name),
    UNIQUE (shelf, sha256)
) STRICT;
