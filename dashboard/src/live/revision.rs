//! One state of a live part, and the patches that lead to it.
//!
//! A patch is a JSON array. A string in it is a new line, and `[start, count]` stands for lines
//! of the revision that the browser has.

use serde::Serialize;
use similar::{DiffTag, TextDiff};

#[derive(Default)]
pub struct Revision {
    /// From 1; 0 until the first render.
    pub number: u64,
    html: String,
    from_nothing: String,
    from_previous: String,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Piece<'a> {
    New(&'a str),
    Kept(usize, usize),
}

impl Revision {
    /// The next revision, unless nothing has changed.
    pub fn revise(&self, html: String) -> Option<Self> {
        (html != self.html).then(|| Self {
            number: self.number + 1,
            from_nothing: patch("", &html),
            from_previous: patch(&self.html, &html),
            html,
        })
    }

    /// A browser that is new, or has fallen behind, gets all lines.
    pub fn patch_from(&self, shown: Option<u64>) -> &str {
        if shown.is_some_and(|shown| shown + 1 == self.number) {
            &self.from_previous
        } else {
            &self.from_nothing
        }
    }
}

fn patch(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|html| html.lines().collect::<Vec<_>>());
    let mut pieces = Vec::new();
    for step in TextDiff::from_slices(&old, &new).ops() {
        match step.as_tag_tuple() {
            (DiffTag::Equal, kept, _) => pieces.push(Piece::Kept(kept.start, kept.len())),
            (_, _, added) => pieces.extend(new[added].iter().copied().map(Piece::New)),
        }
    }
    serde_json::json!(pieces).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_browser_that_is_up_to_date_gets_the_short_patch() {
        let first = Revision::default().revise("a\nb\nc\nd".into()).unwrap();
        assert!(first.revise("a\nb\nc\nd".into()).is_none());
        let second = first.revise("a\nx\nc\nd".into()).unwrap();
        assert_eq!(second.patch_from(Some(1)), r#"[[0,1],"x",[2,2]]"#);
        assert_eq!(second.patch_from(None), r#"["a","x","c","d"]"#);
        let third = second.revise("y\nc".into()).unwrap();
        assert_eq!(third.patch_from(Some(1)), r#"["y","c"]"#);
    }
}
