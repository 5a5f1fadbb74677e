-- Each covers its row's key and content, but not `arrival`. Pairs from release 0.1.0 have none.
ALTER TABLE pairs ADD COLUMN checksum INTEGER;
ALTER TABLE moves ADD COLUMN checksum INTEGER;

-- Whether retention has dropped any of its moves. If not, moves that are missing are damage.
ALTER TABLE tests ADD COLUMN moves_expired INTEGER NOT NULL DEFAULT FALSE;
UPDATE tests SET moves_expired = TRUE
WHERE (SELECT count(*) FROM pairs WHERE test_id = tests.id)
    > (SELECT count(*) FROM moves WHERE test_id = tests.id);

-- The highest number of a test or series when the database was last restored from a backup.
ALTER TABLE coordinator ADD COLUMN restored_at_number INTEGER;

-- No message goes to a webhook until this second has passed.
ALTER TABLE webhooks ADD COLUMN paused_until INTEGER NOT NULL DEFAULT 0;

-- The first `by_arrival` pairs count in the order of their arrival, as far as `horizon` says. The
-- others count in the order of their index, as far as they are below `index_horizon`.
ALTER TABLE tests ADD COLUMN by_arrival INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tests ADD COLUMN index_horizon INTEGER NOT NULL DEFAULT 0;
UPDATE tests SET by_arrival = (SELECT count(*) FROM pairs WHERE test_id = tests.id);

-- In thousandths; NULL with no clock.
ALTER TABLE pairs ADD COLUMN time_scale INTEGER;
ALTER TABLE leases ADD COLUMN time_scale INTEGER;
-- The start of a hash of its moves, by which repeated pairs are found.
ALTER TABLE pairs ADD COLUMN fingerprint INTEGER;
-- A JSON object of what has come up in its games that weakens its result.
ALTER TABLE tests ADD COLUMN caveats TEXT NOT NULL DEFAULT '{}';

-- Each pair, with whether it is in its worker's tally.
CREATE VIEW tallied_pairs AS
SELECT pairs.*,
       iif(arrival < by_arrival, arrival < horizon, pair_index < index_horizon) AND NOT is_repeat AS is_tallied
FROM pairs CROSS JOIN tests ON tests.id = test_id;
