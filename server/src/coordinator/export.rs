//! Reading a test's games out, a page at a time.

use elomill_arena::{PgnTags, Side, Sides, Variant};
use elomill_model::SeriesKind;
use elomill_proto::TestId;
use futures_util::future::BoxFuture;
use tokio::task::spawn_blocking;

use super::Coordinator;
use crate::import::archive;
use crate::internal::{Export, Format};
use crate::{Error, ExportPage, PairFilter};

const PAIRS_PER_PAGE: u32 = 200;
/// Keeps a page of very long games well inside the size of a message.
const MAX_PAGE_BYTES: usize = 1 << 20;

impl Coordinator {
    /// A page of the counted games, in the order of their pairs, from the index `first_pair` on.
    /// Damaged pairs are left out, and named in the page.
    #[doc(hidden)]
    pub fn export_undamaged(
        &self,
        id: TestId,
        export: Export,
        first_pair: u64,
    ) -> BoxFuture<'_, Result<ExportPage, Error>> {
        // Boxed, so that it is compiled and optimised in this crate.
        Box::pin(self.export_page(id, export, first_pair))
    }

    async fn export_page(
        &self,
        id: TestId,
        export: Export,
        first_pair: u64,
    ) -> Result<ExportPage, Error> {
        let store = &self.0.store;
        let test = store.summary(id).await?;
        if let Some(imported) = test.imported {
            if export.format != Format::Pgn {
                return Err(Error::Conflict(format!(
                    "test {id} is imported, so its games can be had only as PGN"
                )));
            }
            let Some(path) = imported.archive.map(|it| self.0.blobs.path(it)) else {
                return Ok(ExportPage::default());
            };
            return spawn_blocking(move || archive::page(&path, first_pair))
                .await
                .map_err(Error::system);
        }
        let setup = &test.spec.setup;
        if export.format == Format::Binpack && setup.rules.variant == Variant::Chess960 {
            return Err(Error::Conflict(format!(
                "test {id} is of Chess960, whose castling binpack cannot hold; viriformat can"
            )));
        }
        let checker = self.0.checkers.reader(&test).await?;
        // In a round robin an engine is dev in some tests and base in others, and needs one name.
        let kind = store.kind_of_series(test.series).await?;
        let names = Sides::from_fn(|side: Side| match &test.spec.origins[side].label {
            label if kind == Some(SeriesKind::Tournament) => label.clone(),
            label => format!("{side} ({label})"),
        });
        let tags = PgnTags {
            event: &test.spec.name,
            site: "Elomill",
            date: &test.created_at.strftime("%Y.%m.%d").to_string(),
            names: Sides::from_fn(|side| names[side].as_str()),
            limits: Sides::from_fn(|side| setup.engines[side].limit),
            variant: setup.rules.variant,
        };
        let mut page = ExportPage::default();
        let pairs = store.pair_summaries(id, PairFilter::All, first_pair, PAIRS_PER_PAGE + 1);
        let (pairs, mut reader) = (pairs.await?, store.game_reader().await?);
        for (read, (index, pair)) in (0..).zip(pairs) {
            if read == PAIRS_PER_PAGE || page.data.len() > MAX_PAGE_BYTES {
                page.next_pair = Some(index);
                return Ok(page);
            }
            let pair = Error::note_damage(pair, &mut page.damage)?;
            let Some(pair) = pair.filter(|pair| pair.counted) else {
                continue;
            };
            match Error::note_damage(
                checker.games(&mut reader, id, &pair).await,
                &mut page.damage,
            )? {
                Some(Some((games, notes))) => {
                    export.append(&mut page, &tags, &pair, &games, &notes);
                }
                Some(None) => page.expired_pairs += 1,
                None => {}
            }
        }
        drop(reader);
        // A lost row shows only in the totals, so the last page checks those.
        if page.damage.is_empty() {
            Error::note_damage(store.check_results(id).await, &mut page.damage)?;
        }
        Ok(page)
    }
}
