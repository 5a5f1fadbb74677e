//! A draft as release 0.1.0 had it, which is always of one test.

use elomill_model::{Frozen, FrozenSpec, FrozenWork, Spec, Test};
use elomill_proto::Invalid;

use crate::coordinator::WorkDraft;
use crate::{Basis, Caller, Coordinator, Error};

/// A test that is ready to be submitted. Until then, the coordinator keeps nothing of it.
#[derive(Debug)]
pub struct Draft {
    /// The test.
    pub spec: Spec,
    /// What its author should know first.
    pub warnings: Vec<String>,
    #[doc(hidden)]
    pub frozen: Frozen,
    whole: WorkDraft,
}

impl Coordinator {
    /// Makes a test from settings by their keys. Books and networks are given by their names in
    /// the catalog, and no key can name a file. For developers.
    pub async fn draft(
        &self,
        caller: &Caller,
        basis: Basis,
        typed: &[(&str, &str)],
    ) -> Result<Draft, Error> {
        let whole = self.draft_work(caller, basis, typed).await?;
        let FrozenWork::Test(test) = whole.work.clone() else {
            return Err(Invalid::new("test", "the settings make a series").into());
        };
        let (FrozenSpec { spec, frozen }, warnings) = (*test, whole.warnings.clone());
        Ok(Draft {
            spec,
            warnings,
            frozen,
            whole,
        })
    }

    /// Queues the draft's test, whose files count as the caller's uploads. A second call with the
    /// same `key` finds the first's.
    pub async fn submit_draft(
        &self,
        caller: &Caller,
        draft: Draft,
        key: String,
    ) -> Result<Test, Error> {
        let Draft {
            spec,
            frozen,
            mut whole,
            ..
        } = draft;
        whole.work = FrozenWork::Test(Box::new(FrozenSpec { spec, frozen }));
        self.test(self.submit_work(caller, whole, key).await?.id())
            .await
    }
}
