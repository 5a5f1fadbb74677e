-- From this format on, a stored test may measure speed, and a tune may be genetic, find its own
-- steps or have a schedule of its own.

-- A JSON array of what a test of speed has measured on each model of processor.
ALTER TABLE tests ADD COLUMN timings TEXT;

CREATE TABLE tune_findings (
    test_id  INTEGER PRIMARY KEY REFERENCES tests,
    -- A JSON object: which parameters mattered, or the generations.
    findings TEXT NOT NULL
) STRICT;
