//! "Did you mean ...?"

/// One typo is allowed for each this many characters typed.
const CHARACTERS_PER_TYPO: usize = 3;

/// The known name that `typed` most likely stands for, if any is near. Letter case, spaces,
/// hyphens and underscores make no difference.
///
/// ```
/// # use elomill_arena::closest;
/// assert_eq!(closest("Hsah", ["Threads", "Hash"]), Some("Hash"));
/// assert_eq!(closest("move_overhead", ["Move Overhead"]), Some("Move Overhead"));
/// assert_eq!(closest("Syzygy", ["Hash", "SyzygyPath"]), Some("SyzygyPath"));
/// assert_eq!(closest("Contempt", ["Threads", "Hash"]), None);
/// ```
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = fold(typed);
    let allowed = (typed.chars().count() / CHARACTERS_PER_TYPO).max(1);
    let near = known.into_iter().filter_map(|name| {
        let folded = fold(name);
        let typos = strsim::osa_distance(&typed, &folded);
        let abbreviated = typed.len() >= CHARACTERS_PER_TYPO && folded.starts_with(&typed);
        (typos <= allowed || abbreviated).then_some((typos, name))
    });
    near.min_by_key(|&(typos, _)| typos).map(|(_, name)| name)
}

/// What is left of a name when letter case and separators are ignored.
pub fn fold(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '_'], "")
}
