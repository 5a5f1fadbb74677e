//! The row of column names above a tune's parameters.

/// The columns in the order in which they are read, each with how its usual names begin.
const COLUMNS: [(&str, &[&str]); 7] = [
    ("name", &["name", "param", "option"]),
    ("type", &["type", "kind", "int"]),
    ("start", &["start", "val", "default", "init", "cur"]),
    ("min", &["min", "low"]),
    ("max", &["max", "high", "upper"]),
    ("c_end", &["cend", "step", "pert", "delta"]),
    ("r_end", &["rend", "rate", "learn", "lr"]),
];

pub fn is_heading(line: &str) -> bool {
    let line = line.to_lowercase();
    // The line of a check or a combo needs no digit either.
    let kind = line
        .split([',', ';', '\t'])
        .nth(1)
        .map(|it| it.trim_matches([' ', '"']));
    !matches!(kind, Some("check" | "combo"))
        && !line.contains(|c: char| c.is_ascii_digit())
        && line.contains("min")
        && line.contains("max")
}

/// Refuses a heading, which may be a comment, that has a known column in another place.
pub fn check_order(line: &str) -> Result<(), String> {
    let line = line.trim().trim_end_matches([',', ';']);
    let mut titles: Vec<_> = line.split([',', ';', '\t']).collect();
    if titles.len() == 1 {
        titles = line
            .trim_start_matches(['#', '/'])
            .split_whitespace()
            .collect();
    }
    let mut expected = COLUMNS.map(|(name, _)| name).to_vec();
    let known: Vec<_> = titles.iter().map(|title| column(title)).collect();
    if !(titles.len() == 7 || known.contains(&Some("type"))) {
        expected.retain(|&name| name != "type");
    }
    // The steps may be left out.
    expected.truncate(titles.len().max(4));
    // A sentence that speaks of min and max has few words that name columns.
    if titles.len() != expected.len() || known.iter().flatten().count() < 3 {
        return Ok(());
    }
    for (number, (found, wanted)) in (1..).zip(known.into_iter().zip(&expected)) {
        if let Some(found) = found.filter(|found| found != wanted) {
            return Err(format!(
                "the heading has {found} in column {number}, where {wanted} is read; put the \
                 columns in the order `{}`",
                expected.join(", ")
            ));
        }
    }
    Ok(())
}

fn column(title: &str) -> Option<&'static str> {
    let letters = (title.to_lowercase()).replace(|c: char| !c.is_alphabetic(), "");
    let is_named = |name: &str, starts: &[&str]| {
        name.strip_suffix("_end") == Some(&letters)
            || starts.iter().any(|start| letters.starts_with(start))
    };
    let mut columns = COLUMNS.into_iter();
    columns.find_map(|(name, starts)| is_named(name, starts).then_some(name))
}
