-- From this format on, a stored test may have notes and the addresses of its repositories.

ALTER TABLE tests ADD COLUMN deleted INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE series ADD COLUMN deleted INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE series ADD COLUMN notes TEXT NOT NULL DEFAULT '';

-- The tests and series that are gone for good. Their numbers are not used again, and an import
-- does not bring them back.
CREATE TABLE purged (
    id             INTEGER PRIMARY KEY,
    submission_key TEXT NOT NULL
) STRICT;

-- An elomill.v1.Imported, and the number in it, by which old links are followed.
ALTER TABLE tests ADD COLUMN imported BLOB;
ALTER TABLE tests ADD COLUMN imported_number INTEGER;
CREATE INDEX tests_by_imported_number ON tests (imported_number) WHERE imported_number NOT NULL;

-- Copied from the spec, for searches, with a line break around each. SQL cannot read a spec, so the
-- coordinator fills them in for older tests.
ALTER TABLE tests ADD COLUMN limits TEXT;
ALTER TABLE tests ADD COLUMN networks TEXT;
ALTER TABLE tests ADD COLUMN network_hashes TEXT;
CREATE INDEX tests_without_limits ON tests (id) WHERE limits IS NULL;

DROP INDEX tests_in_lists;
DROP INDEX tests_by_engine;
DROP INDEX tests_by_author;
CREATE INDEX tests_in_lists ON tests (deleted, rank, ended_at, id, state, series_id, keywords);
CREATE INDEX tests_by_engine ON tests (engine, deleted, rank, ended_at, id, series_id);
CREATE INDEX tests_by_author ON tests (author, deleted, rank, ended_at, id, series_id);
CREATE INDEX tests_by_series ON tests (series_id, rank, ended_at) WHERE series_id NOT NULL;

-- In data generation, the positions that an export with the default filter takes from it.
ALTER TABLE pairs ADD COLUMN positions INTEGER;

-- The elomill.toml of the commits that have none, and the name of the default network.
ALTER TABLE engines ADD COLUMN settings TEXT;
ALTER TABLE engines ADD COLUMN network TEXT COLLATE NOCASE;

-- An elomill.v1.Machine, and the worker's release, as of its latest connection.
ALTER TABLE workers ADD COLUMN machine BLOB;
ALTER TABLE workers ADD COLUMN version TEXT;
ALTER TABLE workers ADD COLUMN blocked INTEGER NOT NULL DEFAULT FALSE;

ALTER TABLE invitations ADD COLUMN approver INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE invitations ADD COLUMN uses INTEGER NOT NULL DEFAULT 1;

ALTER TABLE accounts ADD COLUMN approver INTEGER NOT NULL DEFAULT FALSE;
-- The games that it gave to OpenBench; NULL unless an import has seen it.
ALTER TABLE accounts ADD COLUMN imported_games INTEGER;

DROP VIEW rights;
CREATE VIEW rights AS
SELECT tokens.id, sha256, account_id, accounts.name AS owner, tokens.role AS token_role,
       accounts.role AS account_role, trusted, approver, expires_at
FROM tokens JOIN accounts ON accounts.id = account_id
WHERE revoked_at IS NULL AND NOT disabled;

CREATE VIEW contributors AS
SELECT owner, sum(workers) AS workers, sum(games) AS games, sum(imported) AS imported_games,
       total(core_seconds) AS core_seconds
FROM (SELECT owner, 1 AS workers, 2 * pairs_given AS games, 0 AS imported, core_seconds
      FROM workers JOIN token_owners USING (token_id) WHERE pairs_given > 0
      UNION ALL
      SELECT name, 0, imported_games, imported_games, 0 FROM accounts WHERE imported_games > 0)
GROUP BY owner;

-- What each account's form for a new test starts with.
CREATE TABLE last_used (
    account_id INTEGER PRIMARY KEY REFERENCES accounts,
    -- A JSON object of texts, by the names of their fields.
    fields     TEXT NOT NULL
) STRICT;
