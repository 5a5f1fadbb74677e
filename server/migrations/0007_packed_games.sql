-- From this format on, `moves.games` may be packed. The rows up to `last` are older, and a coordinator
-- repacks them as it serves. It has come as far as `done`, and deletes this row at the end.
CREATE TABLE repacking (done INTEGER NOT NULL, last INTEGER NOT NULL) STRICT;
INSERT INTO repacking SELECT 0, rowid FROM moves ORDER BY rowid DESC LIMIT 1;

-- What each worker has given, over all of its stored pairs, counted or not. Every report changes
-- it, so it is kept on few pages, apart from the long rows of `workers`.
CREATE TABLE credits (
    id           INTEGER PRIMARY KEY,
    pairs_given  INTEGER NOT NULL,
    core_seconds REAL NOT NULL
) STRICT;
INSERT INTO credits SELECT id, pairs_given, core_seconds FROM workers WHERE pairs_given > 0;

DROP VIEW contributors;
ALTER TABLE workers DROP COLUMN pairs_given;
ALTER TABLE workers DROP COLUMN core_seconds;
CREATE VIEW contributors AS
SELECT owner, sum(workers) AS workers, sum(games) AS games, sum(imported) AS imported_games,
       total(core_seconds) AS core_seconds
FROM (SELECT owner, 1 AS workers, 2 * pairs_given AS games, 0 AS imported, core_seconds
      FROM credits JOIN workers USING (id) JOIN token_owners USING (token_id)
      UNION ALL
      SELECT name, 0, imported_games, imported_games, 0 FROM accounts WHERE imported_games > 0)
GROUP BY owner;
