//! Importing a whole `OpenBench` installation, which is only read.
//!
//! Each step adds what the data folder lacks, so an import can be repeated, also after an
//! interruption.

mod accounts;
pub(crate) mod archive;
mod books;
mod installation;
mod library;
mod report;
mod results;
mod test_row;

use std::path::Path;

use self::installation::Installation;
pub use self::installation::OPENBENCH_DATABASE;
pub use self::report::ImportReport;
use crate::store::Store;
use crate::{DataDir, Error};

impl DataDir {
    /// Imports the installation in `folder`. No coordinator may be running, since one keeps the
    /// next number of a test in its memory.
    #[doc(hidden)]
    pub async fn import_openbench(&self, folder: &Path) -> Result<ImportReport, Error> {
        let _lock = self.occupy()?;
        let mut source = Installation::open(folder).await?;
        let (store, mut report) = (Store::open(self).await?, ImportReport::default());
        let importing = async {
            let blobs = self.blobs()?;
            // The database is read first, since OpenBench cannot write to it meanwhile.
            let rows = source.read().await?;
            accounts::import(&source, &rows.accounts, &store, &mut report).await?;
            let networks =
                library::import(&source, &rows.networks, &store, &blobs, &mut report).await?;
            results::import(&source, rows, &networks, &store, &blobs, &mut report).await
        };
        let outcome = importing.await;
        store.close().await;
        outcome.map(|()| report)
    }
}
