//! The bench that a commit's message states.

use crate::settings::parse::whole;

const WORD: &str = "bench";
/// With no colon before it, a smaller number is likelier a depth or a count of positions.
const LEAST_BARE_COUNT: u64 = 1000;

/// The node count of the last line that starts with `Bench: N`, or else of the last that ends so.
pub fn stated_bench(message: &str) -> Option<u64> {
    let message = message.to_ascii_lowercase();
    let lines = || message.lines().rev();
    let leading = lines().find_map(|line| {
        let line = line.trim_start_matches(|c: char| c.is_whitespace() || "-*".contains(c));
        let (count, rest) = count_after(line.strip_prefix(WORD)?)?;
        (is_end(rest) || rest.starts_with(['(', '['])).then_some(count)
    });
    leading.or_else(|| {
        lines().find_map(|line| {
            let (before, after) = line.rsplit_once(WORD)?;
            let (count, rest) = count_after(after)?;
            (is_end(rest) && !is_qualified(before)).then_some(count)
        })
    })
}

/// The count at the start of what follows the word, and the text after that.
fn count_after(text: &str) -> Option<(u64, &str)> {
    let marked = text.trim_start().strip_prefix([':', '=', '|']);
    let text = marked.unwrap_or(text).trim_start();
    let end = text.find(|c: char| !(c.is_ascii_digit() || ",_'".contains(c)));
    let (digits, rest) = text.split_at(end.unwrap_or(text.len()));
    let count: u64 = whole(digits).ok()?;
    let least = if marked.is_some() {
        1
    } else {
        LEAST_BARE_COUNT
    };
    let rest = rest.trim_start();
    (count >= least).then_some((count, rest.trim_start_matches("nodes").trim()))
}

/// Whether nothing follows but punctuation, or the number that a merged pull request is given.
fn is_end(rest: &str) -> bool {
    let rest = rest.trim_start_matches([')', ']', '.']).trim_start();
    rest.is_empty() || rest.starts_with("(#")
}

/// Whether the text before the word makes it another word, or another commit's bench.
fn is_qualified(before: &str) -> bool {
    let previous = before
        .split(|c: char| !c.is_alphanumeric())
        .rfind(|it| !it.is_empty());
    before.ends_with(char::is_alphanumeric)
        || previous
            .is_some_and(|word| ["old", "previous", "base", "master", "main"].contains(&word))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_usual_spellings_are_read() {
        for message in [
            "Tune\n\nBench: 4,123,456",
            "Tune\r\n\r\n  BENCH:\t4123456 \r\n",
            "Tune\n\nbench 4123456\nSigned-off-by: A",
            "Tune (bench: 4123456) (#12)",
            "Tune, bench 4123456.",
            "Bench: 4123456 nodes (depth 13)",
            "* One\nBench: 1111111\n* Two\nBench: 4123456",
            "Bench: 4123456\nThe first try had bench 2222222",
        ] {
            assert_eq!(stated_bench(message), Some(4_123_456), "{message}");
        }
    }

    #[test]
    fn prose_is_not_a_promise() {
        for message in [
            "Speeds up bench 3%",
            "Bench: 3% faster",
            "Bench: 1.5M",
            "Default to bench 13",
            "Support OpenBench 2024",
            "Benchmark: 12345",
            "Bench: 1234567 -> 2345678",
            "Revert \"Tune, bench 4123456\"",
            "Old bench: 4123456",
            "Bench: 99999999999999999999999",
        ] {
            assert_eq!(stated_bench(message), None, "{message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_last_line_wins_over_any_text(
            text in "(bench|Bench:|[0-9,]{1,9}|\\PC|[ \n]){0,20}",
            count in 1..u64::MAX,
        ) {
            stated_bench(&text);
            prop_assert_eq!(stated_bench(&format!("{text}\nBench: {count}")), Some(count));
        }
    }
}
