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
