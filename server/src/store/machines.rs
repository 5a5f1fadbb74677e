//! One worker's record, and whether it is blocked.

use std::collections::HashSet;

use elomill_proto::{WorkerId, internal::Machine, v1};
use sqlx::{Row, sqlite::SqliteRow};

use super::audit_log::commit_as;
use super::codec::{Columns, present};
use super::{Store, contributors, test_rows};
use crate::Error;
use crate::auth::AuditEvent;
use crate::view::{MachineReport, MachineTest, PageNumber};

impl Store {
    /// All but its status, which only the scheduler knows.
    pub async fn machine(&self, id: WorkerId) -> Result<MachineReport, Error> {
        let query = sqlx::query(
            "SELECT workers.*, owner, 2 * coalesce(pairs_given, 0) AS games, coalesce(core_seconds, 0.0) AS core_seconds
             FROM workers JOIN token_owners USING (token_id) LEFT JOIN credits USING (id) WHERE id = ?",
        );
        let row = query
            .bind(id.0.cast_signed())
            .fetch_optional(&self.readers)
            .await?;
        let row = row.ok_or(Error::NoSuchWorker(id))?;
        let machine = row
            .message::<v1::Machine>("machine")?
            .map(Machine::try_from);
        let machine = machine.transpose().map_err(Error::damaged)?;
        let machine = machine.as_ref();
        Ok(MachineReport {
            id,
            name: row.try_get("name")?,
            owner: row.try_get("owner")?,
            cpu: row.try_get("cpu")?,
            blocked: row.try_get("blocked")?,
            status: None,
            joined_at: present(row.time("joined_at"))?,
            version: row.try_get("version")?,
            platform: machine.map(|it| it.platform.clone()),
            cores: machine.map(|it| it.cores.get()),
            memory_mb: machine.map(|it| it.memory_mb),
            sandbox: machine.map(|it| it.sandbox),
            cpu_features: machine
                .map(|it| it.cpu_features.clone())
                .unwrap_or_default(),
            tools: machine.map(|it| it.tools.clone()).unwrap_or_default(),
            only_engines: machine
                .map(|it| it.only_engines.clone())
                .unwrap_or_default(),
            preferred_engines: machine
                .map(|it| it.preferred_engines.clone())
                .unwrap_or_default(),
            given: contributors::given(&row)?,
            tests: self.tests_of(id).await?,
        })
    }

    /// It goes by the tests, since an index by worker would slow every report.
    async fn tests_of(&self, worker: WorkerId) -> Result<Vec<MachineTest>, Error> {
        let query = sqlx::query(
            "SELECT tests.*, standing, own.tally AS own_tally
             FROM tests NOT INDEXED CROSS JOIN contributions AS own ON test_id = id AND worker_id = ?
             WHERE pairs > 0 AND NOT deleted ORDER BY id DESC LIMIT ?",
        );
        let query = query.bind(worker.0.cast_signed()).bind(PageNumber::SIZE);
        let part = |row: &SqliteRow| {
            let test = test_rows::listed(row)?;
            Ok(MachineTest {
                id: test.id,
                name: test.spec.name,
                standing: present(row.parsed("standing"))?,
                tally: serde_json::from_str(row.try_get("own_tally")?).map_err(Error::damaged)?,
            })
        };
        query
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(part)
            .collect()
    }

    pub async fn blocked_workers(&self) -> Result<HashSet<WorkerId>, Error> {
        let query = sqlx::query_scalar("SELECT id FROM workers WHERE blocked");
        Ok(query
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(WorkerId)
            .collect())
    }

    pub async fn set_blocked(
        &self,
        id: WorkerId,
        blocked: bool,
        event: &AuditEvent,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("UPDATE workers SET blocked = ? WHERE id = ?");
        let query = query.bind(blocked).bind(id.0.cast_signed());
        if query.execute(&mut *db).await?.rows_affected() == 0 {
            return Err(Error::NoSuchWorker(id));
        }
        commit_as(db, event).await
    }
}
