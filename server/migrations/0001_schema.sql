-- Times are seconds since 1970. A tally is a JSON object of counts.

CREATE TABLE coordinator (
    -- Random, so that workers can tell one coordinator's database from another's.
    id TEXT NOT NULL
) STRICT;
INSERT INTO coordinator VALUES (lower(hex(randomblob(16))));

CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY,
    sha256     BLOB NOT NULL UNIQUE,
    owner      TEXT NOT NULL,
    role       TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch())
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
    created_at     INTEGER NOT NULL DEFAULT (unixepoch()),
    state          TEXT NOT NULL DEFAULT 'pending',
    reason         TEXT,
    failure        TEXT,
    -- An elomill.v1.Measurement.
    reference      BLOB,
    -- Pairs with a lower arrival count, unless their worker is excluded. The tally is their sum.
    horizon        INTEGER NOT NULL DEFAULT 0,
    tally          TEXT NOT NULL,
    ended_at       INTEGER,
    -- Lists show the highest first.
    stage          INTEGER AS (CASE WHEN ended_at IS NOT NULL THEN 0 WHEN state = 'running' THEN 2 ELSE 1 END)
) STRICT;
CREATE INDEX tests_by_submission ON tests (submission_key);
CREATE INDEX tests_by_end ON tests (ended_at);
CREATE INDEX tests_in_lists ON tests (stage, ended_at, id, state, keywords);
CREATE INDEX tests_by_engine ON tests (engine, stage, ended_at);
CREATE INDEX tests_by_author ON tests (author, stage, ended_at);

CREATE TABLE trails (
    test_id     INTEGER PRIMARY KEY REFERENCES tests,
    -- A JSON array of the pentanomial counts at even steps through the counted pairs.
    checkpoints TEXT NOT NULL
) STRICT;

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
