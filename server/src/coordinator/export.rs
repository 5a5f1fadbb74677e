//! Reading a test's games out, a page at a time.

use elomill_arena::{PgnTags, Side, Sides};
use elomill_proto::TestId;

use super::Coordinator;
use crate::{Error, Export, ExportPage};

const PAIRS_PER_PAGE: u32 = 200;
/// Keeps a page of very long games well inside the size of a message.
const MAX_PAGE_BYTES: usize = 1 << 20;

impl Coordinator {
    /// A page of the counted games, in the order of their pairs, from the index `first_pair` on.
    pub async fn export(
        &self,
        id: TestId,
        export: Export,
        first_pair: u64,
    ) -> Result<ExportPage, Error> {
        let test = self.0.store.summary(id).await?;
        let setup = &test.spec.setup;
        let umpire = self.0.library.umpire(id, setup).await?;
        let names =
            Sides::from_fn(|side: Side| format!("{side} ({})", test.spec.origins[side].label));
        let tags = PgnTags {
            event: &test.spec.name,
            site: "Elomill",
            date: &test.created_at.strftime("%Y.%m.%d").to_string(),
            names: Sides::from_fn(|side| names[side].as_str()),
            limits: Sides::from_fn(|side| setup.engines[side].limit),
            variant: setup.rules.variant,
        };
        let mut page = ExportPage::default();
        let pairs = self
            .0
            .store
            .counted_pairs(id, first_pair, PAIRS_PER_PAGE + 1)
            .await?;
        for (written, (index, stored)) in (0..).zip(pairs) {
            if written == PAIRS_PER_PAGE || page.data.len() > MAX_PAGE_BYTES {
                page.next_pair = Some(index);
                break;
            }
            match stored {
                Some(stored) => {
                    export.append(&mut page, &tags, index, &umpire.played(index, stored)?);
                }
                None => page.expired_pairs += 1,
            }
        }
        Ok(page)
    }
}
