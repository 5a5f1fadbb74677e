//! "Did you mean ...?"

/// One slip is forgiven for each this many characters typed.
const CHARACTERS_PER_SLIP: usize = 3;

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
    let forgiven = (typed.chars().count() / CHARACTERS_PER_SLIP).max(1);
    let near = known.into_iter().filter_map(|name| {
        let folded = fold(name);
        let slips = strsim::osa_distance(&typed, &folded);
        let abbreviated = typed.len() >= CHARACTERS_PER_SLIP && folded.starts_with(&typed);
        (slips <= forgiven || abbreviated).then_some((slips, name))
    });
    near.min_by_key(|&(slips, _)| slips).map(|(_, name)| name)
}

fn fold(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '_'], "")
}
