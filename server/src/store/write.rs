//! Storing the scheduler's changes. Each table's rows are written by the module that reads them.

use super::{Store, audit_log, checkpoints, events, leases, pairs, test_records, tunes, workers};
use crate::Error;
use crate::scheduler::Changes;

impl Store {
    /// Writes all of the changes or none. They are durable when this returns.
    pub async fn write(&self, changes: &Changes) -> Result<(), Error> {
        self.bound_log().await?;
        let mut db = self.begin().await?;
        // Workers and tests come first, since the other rows refer to them.
        workers::write(&mut db, changes).await?;
        test_records::write(&mut db, changes).await?;
        pairs::write(&mut db, &changes.pairs).await?;
        checkpoints::write(&mut db, changes).await?;
        tunes::write(&mut db, &changes.tunes).await?;
        workers::credit(&mut db, &changes.pairs).await?;
        workers::write_contributions(&mut db, changes).await?;
        leases::write(&mut db, changes).await?;
        events::write(&mut db, changes).await?;
        for event in &changes.audit_events {
            audit_log::append(&mut db, event).await?;
        }
        Ok(db.commit().await?)
    }
}
