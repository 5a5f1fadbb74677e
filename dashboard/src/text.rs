//! Numbers and times as people read them. These are traits so that templates can call them.

use askama::Template;
use askama::filters::HtmlSafe;
use elomill_model::Figures;
use jiff::Timestamp;

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
/// Older moments are given by their date.
const RECENT: f64 = 30.0 * DAY;

pub trait FormatCount {
    /// `12,345`
    fn grouped(&self) -> String;
    /// `1 game`, `2 games`
    fn of(&self, noun: &str) -> String;
}

impl<T: Copy + TryInto<u64>> FormatCount for T {
    fn grouped(&self) -> String {
        group(&(*self).try_into().unwrap_or_default().to_string())
    }

    fn of(&self, noun: &str) -> String {
        let number = self.grouped();
        let ending = if number == "1" { "" } else { "s" };
        format!("{number} {noun}{ending}")
    }
}

pub trait FormatFloat {
    /// `+1.25`, `−0.50`, `0.00`
    fn signed(&self) -> String;
    /// Three significant digits, for what is only an estimate: `12,300`, `1.25`.
    fn roughly(&self) -> String;
    /// The same for things that come whole: `12,300`, `7`.
    fn roughly_whole(&self) -> String;
    /// For a round number: `−0.5`, `200`, `25k`, `1.5M`.
    fn short(&self) -> String;
    /// A probability, which is never rounded to certainty.
    fn chance(&self) -> String;
    /// A number of seconds: `40 s`, `12 min`, `3.5 h`, `4 days`.
    fn span(&self) -> String;
}

impl FormatFloat for f64 {
    fn signed(&self) -> String {
        match Figures::format(Some(*self)) {
            zero if zero == "0.00" => zero,
            negative if negative.starts_with('-') => negative.replace('-', "−"),
            positive => format!("+{positive}"),
        }
    }

    fn roughly(&self) -> String {
        match *self {
            ..=0.0 => "0".to_owned(),
            ..0.005 => "<0.01".to_owned(),
            ..10.0 => format!("{self:.2}"),
            ..100.0 => format!("{self:.1}"),
            _ => {
                let unit = 10_f64.powf(self.log10().floor() - 2.0);
                group(&format!("{:.0}", (self / unit).round() * unit))
            }
        }
    }

    fn roughly_whole(&self) -> String {
        if *self < 100.0 {
            format!("{self:.0}")
        } else {
            self.roughly()
        }
    }

    fn short(&self) -> String {
        let (unit, suffix) = match self.abs() {
            1e6.. => (1e6, "M"),
            1e3.. => (1e3, "k"),
            _ => (1.0, ""),
        };
        // Adding zero turns a negative zero into a positive one.
        let rounded = (self / unit * 1e9).round() / 1e9 + 0.0;
        format!("{rounded}{suffix}").replace('-', "−")
    }

    fn chance(&self) -> String {
        match 100.0 * self {
            ..0.1 => "<0.1%".to_owned(),
            99.9.. => ">99.9%".to_owned(),
            percent => format!("{percent:.1}%"),
        }
    }

    fn span(&self) -> String {
        match *self {
            seconds if seconds < 1.5 * MINUTE => format!("{:.0} s", seconds.max(1.0)),
            seconds if seconds < 1.5 * HOUR => format!("{:.0} min", seconds / MINUTE),
            seconds if seconds < 2.0 * DAY => format!("{:.1} h", seconds / HOUR),
            seconds => format!("{:.0} days", seconds / DAY),
        }
    }
}

pub trait FormatTime {
    /// `just now`, `5 min ago`, `2026-03-01`
    fn ago(&self) -> String;
}

impl FormatTime for Timestamp {
    fn ago(&self) -> String {
        match Self::now().duration_since(*self).as_secs_f64() {
            age if age < 1.5 * MINUTE => "just now".to_owned(),
            age if age < RECENT => format!("{} ago", age.span()),
            _ => self.strftime("%Y-%m-%d").to_string(),
        }
    }
}

/// Text and code in turn.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for part in parts %}{% if loop.index0 % 2 == 1 %}<code>{{ part }}</code>\
              {% else %}{{ part }}{% endif %}{% endfor %}"
)]
pub struct Message {
    parts: Vec<String>,
}

impl HtmlSafe for Message {}

pub trait FormatText {
    /// With a capital first letter, unless it starts with a file's name.
    fn capitalized(&self) -> String;
    /// For a message that was worded for a terminal: what is between backticks is shown as code.
    fn with_code(&self) -> Message;
}

impl FormatText for str {
    fn capitalized(&self) -> String {
        if self
            .split(' ')
            .next()
            .is_some_and(|word| word.contains('.'))
        {
            return self.to_owned();
        }
        let mut letters = self.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect()
    }

    fn with_code(&self) -> Message {
        let mut parts: Vec<_> = self.split('`').map(str::to_owned).collect();
        if parts.len().is_multiple_of(2) {
            parts = vec![self.to_owned()];
        }
        Message { parts }
    }
}

fn group(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev();
    let groups: Vec<_> = groups.map(String::from_utf8_lossy).collect();
    groups.join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_marked_up_and_still_escaped() {
        let shown = ["run `a <b>` now", "a ` alone"].map(|text| text.with_code().to_string());
        assert_eq!(shown, ["run <code>a &#60;b&#62;</code> now", "a ` alone"]);
    }

    #[test]
    fn figures_read_well() {
        assert_eq!(1_234_567_u64.of("game"), "1,234,567 games");
        assert_eq!(1_u32.of("core"), "1 core");
        let signed = [1.254, -0.5, -0.001].map(|value| value.signed());
        assert_eq!(signed, ["+1.25", "−0.50", "0.00"]);
        let rough = [0.0, 0.001, 1.254, 12_345.0].map(|value| value.roughly());
        assert_eq!(rough, ["0", "<0.01", "1.25", "12,300"]);
        let chances = [0.0, 0.5, 0.9999].map(|value| value.chance());
        assert_eq!(chances, ["<0.1%", "50.0%", ">99.9%"]);
        let spans = [0.2, 600.0, 9000.0, 4.0 * DAY].map(|value| value.span());
        assert_eq!(spans, ["1 s", "10 min", "2.5 h", "4 days"]);
    }
}
