//! Lazy SMP: every thread searches the whole tree, and they help each other through the table.

use std::{num::NonZeroUsize, sync::Arc, thread};

use super::{
    Feature, Limits, Params, Report, Signals, Table,
    searcher::{Histories, Searcher, Shared},
};
use crate::{
    chess::Game,
    eval::{Evaluation, Evaluator, nnue::Weights},
};

/// Ample for the longest line, even in an unoptimised build.
pub const STACK_BYTES: usize = 8 << 20;

/// The settings of a search, and all that one search leaves to the next.
pub struct Search {
    /// What the threads share.
    pub table: Table,
    /// The settings of the evaluation.
    pub evaluation: Evaluation,
    /// Takes the place of the evaluation's network, whose type has room for only one shape.
    #[doc(hidden)]
    pub weights: Option<Arc<Weights>>,
    /// The numbers that shape the search.
    pub params: Params,
    /// How many of the best moves get a line of their own.
    pub lines: NonZeroUsize,
    /// The feature that is switched off.
    pub(crate) without: Option<Feature>,
    main: Histories,
    helpers: Vec<Histories>,
}

impl Search {
    /// One thread, with the default settings and [`Evaluation::default`].
    pub fn new(table: Table) -> Self {
        Self {
            evaluation: Evaluation::default(),
            weights: None,
            ..Self::with_built_in_weights(table)
        }
    }

    /// The same with the embedded network, whatever its shape. The engine plays with this.
    #[doc(hidden)]
    pub fn with_built_in_weights(table: Table) -> Self {
        Self {
            table,
            evaluation: Evaluation {
                network: None,
                uses_network: true,
                allows_avx2: true,
            },
            weights: Weights::built_in().ok(),
            params: Params::default(),
            lines: NonZeroUsize::MIN,
            without: None,
            main: Histories::new(),
            helpers: Vec::new(),
        }
    }

    /// Has so many threads search from now on.
    pub fn set_threads(&mut self, threads: usize) {
        self.helpers
            .resize_with(threads.saturating_sub(1), Histories::new);
    }

    pub(crate) fn evaluator(&self) -> Evaluator {
        self.evaluation.evaluator(self.weights.clone())
    }

    /// Forgets all earlier searches.
    pub fn clear(&mut self) {
        self.table.clear();
        self.helpers
            .iter_mut()
            .chain([&mut self.main])
            .for_each(Histories::clear);
    }

    /// Searches `game` until a limit or a signal ends it, and returns the best line. Tells
    /// `listener` of the lines of each iteration.
    pub fn run(
        &mut self,
        game: &Game,
        limits: &Limits,
        signals: &Signals,
        listener: impl FnMut(&Report),
    ) -> Report {
        if limits.mate.is_some() {
            // Scores from searches that pruned could hide the mate.
            self.table.clear();
        }
        self.table.begin_search();
        let evaluator = self.evaluator();
        let shared = &Shared::new(
            &self.table,
            evaluator,
            &self.params,
            self.without,
            limits,
            signals,
        );
        thread::scope(|scope| {
            for histories in &mut self.helpers {
                let search_as_helper =
                    move || Searcher::new(shared, histories, game.clone()).search_as_helper();
                // If a helper cannot be started, the search goes on without it and is only weaker.
                _ = thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, search_as_helper);
            }
            let report = Searcher::new(shared, &mut self.main, game.clone())
                .search_as_main(self.lines.get(), listener);
            shared.stop_helpers();
            report
        })
    }
}
