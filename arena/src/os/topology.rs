//! A machine's physical cores, and which of them each game gets.

use std::{cmp::Reverse, num::NonZeroUsize, thread};

/// The cores that this process may use.
#[derive(Debug)]
pub struct Topology {
    /// Classes of equally fast cores, fastest first. A core is the numbers of its threads.
    classes: Vec<Vec<Vec<usize>>>,
}

/// One physical core.
#[derive(Clone, Debug)]
pub(super) struct Core {
    pub threads: Vec<usize>,
    /// Higher for a faster kind of core.
    pub class: usize,
}

impl Topology {
    pub(super) fn new(mut cores: Vec<Core>) -> Self {
        cores.sort_by_key(|core| (Reverse(core.class), core.threads.clone()));
        let classes = cores.chunk_by(|one, next| one.class == next.class);
        let threads = |class: &[Core]| class.iter().map(|core| core.threads.clone()).collect();
        let classes = classes.map(threads).collect();
        Self { classes }
    }

    /// The physical cores that this process can keep busy, which a container's quota may limit.
    pub fn usable_cores(&self) -> NonZeroUsize {
        // Windows counts only one group of up to 64 processors here, and has no quota.
        let quota = thread::available_parallelism().ok().filter(|_| cfg!(unix));
        let found = NonZeroUsize::new(self.cores());
        found
            .into_iter()
            .chain(quota)
            .min()
            .unwrap_or(NonZeroUsize::MIN)
    }

    /// Its physical cores.
    pub fn cores(&self) -> usize {
        self.classes.iter().map(Vec::len).sum()
    }

    /// Its logical processors.
    pub fn threads(&self) -> usize {
        self.classes.iter().flatten().map(Vec::len).sum()
    }

    /// Whether some of its cores are slower than others.
    pub fn is_hybrid(&self) -> bool {
        self.classes.len() > 1
    }

    /// How many games of `width` threads fit on whole cores, each within one class.
    pub fn games_within_classes(&self, width: usize) -> usize {
        (self.classes.iter().map(|class| class.len() / width.max(1))).sum()
    }

    /// The processors of each game of `width` threads, best first. Each game stays within one class,
    /// unless no class is that wide, and games share a core only after those that need not.
    pub(super) fn placements(&self, width: usize) -> Vec<Vec<usize>> {
        let whole = [self.classes.concat()];
        let is_too_wide = self.games_within_classes(width) == 0;
        let mut games = Vec::new();
        for class in if is_too_wide {
            &whole[..]
        } else {
            &self.classes
        } {
            let most = class.iter().map(Vec::len).max().unwrap_or(0);
            let nth_of_each = |nth| {
                class
                    .iter()
                    .filter_map(move |it| Some((nth, *it.get(nth)?)))
            };
            let threads: Vec<_> = (0..most).flat_map(nth_of_each).collect();
            games.extend(threads.chunks_exact(width.max(1)).map(<[_]>::to_vec));
        }
        games.sort_by_key(|game| game.last().map(|&(nth, _)| nth));
        let numbers = |game: Vec<(usize, usize)>| game.into_iter().map(|it| it.1).collect();
        games.into_iter().map(numbers).collect()
    }

    /// All processors of the classes that these belong to.
    pub(super) fn classes_of(&self, threads: &[usize]) -> Vec<usize> {
        let classes = self.classes.iter().map(|class| class.concat());
        let used = classes.filter(|class| class.iter().any(|it| threads.contains(it)));
        used.flatten().collect()
    }
}
