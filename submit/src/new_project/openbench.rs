//! Translating the file in which `OpenBench` describes an engine.

use std::collections::{BTreeMap, BTreeSet};

use elomill_model::Systems;
use serde::Deserialize;
use serde_json::Value;

use crate::labels;
use crate::labels::quoted;

/// The preset that lies under all others of its kind.
const DEFAULT: &str = "default";
const C_COMPILERS: [&str; 4] = ["gcc", "g++", "clang", "clang++"];
/// Elomill sizes batches and keeps games by itself.
const NEEDLESS: [&str; 4] = [
    "workload_size",
    "upload_pgns",
    "spsa_reporting_type",
    "spsa_distribution_type",
];
/// Each with what `OpenBench`'s form has if a preset leaves it out.
const LENGTH_OF_TUNE: [(&str, u32); 2] = [("spsa_iterations", 25_000), ("spsa_pairs_per", 8)];

type Preset = BTreeMap<String, Value>;

#[derive(Deserialize)]
struct Engine {
    source: String,
    nps: u64,
    build: Build,
    #[serde(default)]
    test_presets: BTreeMap<String, Preset>,
    #[serde(default)]
    tune_presets: BTreeMap<String, Preset>,
    #[serde(default)]
    datagen_presets: BTreeMap<String, Preset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Build {
    path: String,
    /// Alternatives, each with any oldest version.
    compilers: Vec<String>,
    cpuflags: Vec<String>,
    systems: Vec<String>,
}

#[derive(Default)]
struct Translation {
    lines: Vec<String>,
    notes: BTreeSet<String>,
    /// The book of all test presets, which is written once.
    usual_book: Option<String>,
    /// The books that are known to be in the library.
    library: Vec<String>,
}

/// Gives the text of the file, and notes for the user.
pub fn convert(name: &str, json: &str, books: &[String]) -> Result<(String, Vec<String>), String> {
    let engine: Engine = serde_json::from_str(json)
        .map_err(|error| format!("it is not a file from OpenBench's Engines folder: {error}"))?;

    let mut translation = Translation {
        library: books.to_vec(),
        ..Translation::default()
    };
    translation.lines.push(format!(
        "# For the root of {}",
        labels::clean(&engine.source)
    ));
    translation.set("name", name);
    translation
        .lines
        .push(format!("reference-nps = {}", engine.nps));
    let tests = merged(engine.test_presets, false);
    let tunes = merged(engine.tune_presets, true);
    let datagens = merged(engine.datagen_presets, true);
    translation.usual_book(
        [&tests, &tunes, &datagens]
            .into_iter()
            .flat_map(BTreeMap::values),
    );
    translation.build(&engine.build);
    translation.presets("", tests);
    translation.presets("tune-", tunes);
    translation.presets("datagen-", datagens);
    Ok((
        translation.lines.join("\n") + "\n",
        translation.notes.into_iter().collect(),
    ))
}

impl Translation {
    fn set(&mut self, key: &str, value: &str) {
        self.lines.push(format!("{key} = {}", quoted(value)));
    }

    fn build(&mut self, build: &Build) {
        // Elomill takes one compiler, and more machines have GCC than any other.
        let mut compilers = build.compilers.iter();
        let is_gcc = |tool: &&String| C_COMPILERS[..2].contains(&program(tool));
        let tool = compilers.clone().find(is_gcc).or(compilers.next());
        if let (Some(tool), 2..) = (tool, build.compilers.len()) {
            let all = build.compilers.join(", ");
            self.notes
                .insert(format!("of the compilers {all}, workers will use {tool}"));
        }

        self.lines.push("\n[build]".to_owned());
        if !["", "."].contains(&build.path.trim()) {
            self.set("folder", &build.path);
        }
        if let Some(name) = tool
            .map(|tool| program(tool))
            .filter(|it| C_COMPILERS.contains(it))
        {
            self.set("compiler", name);
        }
        self.lines.push("\n[requires]".to_owned());
        if !build.cpuflags.is_empty() {
            let flags = build.cpuflags.join(", ").to_lowercase();
            self.set(
                "cpu",
                &flags.replace("sse41", "sse4.1").replace("sse42", "sse4.2"),
            );
        }
        let mut systems = Systems::default();
        for name in &build.systems {
            if systems.add(name.trim()).is_err() {
                self.notes.insert(format!("the system {name} was left out"));
            }
        }
        if !systems.0.is_empty() {
            self.set("systems", &systems.0.join(", "));
        }
        if let Some(tool) = tool {
            self.set("tools", tool);
        }
    }

    /// A book goes to the top level only if no preset names another, since there it reaches them all.
    fn usual_book<'a>(&mut self, presets: impl Iterator<Item = &'a Preset>) {
        let books = presets.filter_map(|it| text_of(it.get("book_name")?));
        let mut books: BTreeSet<_> = books.collect();
        if let (Some(book), true) = (books.pop_first(), books.is_empty()) {
            self.setting("book_name", &book, false);
            self.usual_book = Some(book);
        }
    }

    fn presets(&mut self, prefix: &str, presets: BTreeMap<String, Preset>) {
        for (name, mut preset) in presets {
            let words = name.split(|c: char| !c.is_alphanumeric());
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            let name = format!("{prefix}{}", words.join("-").to_lowercase());
            let is_bare = name.is_ascii();
            let name = if is_bare { name } else { quoted(&name) };
            self.lines.push(format!("\n[presets.{name}]"));

            let is_self_play = !prefix.is_empty();
            // A tune here is as long as its games, and one of `OpenBench`'s iterations has several pairs.
            let factors = LENGTH_OF_TUNE.map(|(key, usual)| match preset.get(key) {
                Some(value) => text_of(value)?.parse().ok(),
                None => Some(usual),
            });
            let is_length = |key: &String| LENGTH_OF_TUNE.iter().any(|it| it.0 == key);
            if let [Some(iterations), Some(pairs)] = factors
                && preset.keys().any(is_length)
            {
                self.set(
                    "games",
                    &(u64::from(iterations) * u64::from(pairs))
                        .saturating_mul(2)
                        .to_string(),
                );
                preset.retain(|key, _| !is_length(key));
            }
            for (key, value) in preset {
                if let Some(text) = text_of(&value) {
                    self.setting(&key, &text, is_self_play);
                }
            }
        }
    }

    fn setting(&mut self, key: &str, value: &str, is_self_play: bool) {
        let (side, field) = match key.split_once('_') {
            Some(("dev", field)) if !is_self_play => ("dev-", field),
            Some(("base", field)) => ("base-", field),
            Some(("both" | "dev", field)) => ("", field),
            _ => ("", key),
        };
        let is_none = value.eq_ignore_ascii_case("none");
        let rule = if is_none { "off" } else { value };
        match field {
            _ if NEEDLESS.contains(&key) => {}
            "options" => self.set(&format!("{side}option"), value),
            "time_control" => self.set(&format!("{side}tc"), value),
            // Elomill finds a main branch of the usual names by itself.
            "branch" if ["main", "master"].contains(&value) => {}
            "branch" if side == "base-" => self.set("base", value),
            "win_adj" if is_none => self.set("resign", rule),
            "win_adj" => self.set("resign", &resign_rule(value)),
            "draw_adj" => self.set("draw", rule),
            "scale_method" => self.set("scale-by", &value.to_lowercase()),
            "syzygy_adj" | "syzygy_wdl" if value == "DISABLED" => {}
            "syzygy_adj" if value.ends_with("-MAN") => {
                self.set("worker-syzygy", value.trim_end_matches("-MAN"));
            }
            "syzygy_wdl" if value.ends_with("-MAN") => {
                self.set("engine-syzygy", value.trim_end_matches("-MAN"));
            }
            "spsa_alpha" | "spsa_gamma" | "spsa_A_ratio" => {
                self.set(&field.to_lowercase().replace('_', "-"), value);
            }
            "test_bounds" => self.set("sprt", value),
            "test_max_games" | "datagen_max_games" => self.set("games", value),
            "test_confidence" if value.contains(',') => {
                let rates = value.trim_matches(['[', ']']).split(',');
                for (key, rate) in ["beta", "alpha"].into_iter().zip(rates) {
                    self.set(key, rate);
                }
            }
            "book_name" if is_none || self.usual_book.as_deref() == Some(value) => {}
            "book_name" if self.library.iter().any(|it| it == value) => {
                self.set("book", value);
                if is_chess960_book(value) {
                    self.set("chess960", "true");
                }
            }
            "book_name" => {
                self.lines.push(format!("#book = {}", quoted(value)));
                self.notes.insert(format!(
                    "the built-in book is used until you remove the # before `book`; first put \
                     {value} in the repository's root, or upload it to the coordinator's library"
                ));
            }
            _ => _ = self.notes.insert(format!("{key} = {value} was left out")),
        }
    }
}

/// Defaults are copied into each preset, since at the top level they would reach tunes too.
fn merged(mut presets: BTreeMap<String, Preset>, is_self_play: bool) -> BTreeMap<String, Preset> {
    let default = presets.remove(DEFAULT).unwrap_or_default();
    if presets.is_empty() && !default.is_empty() {
        presets.insert("stc".to_owned(), Preset::new());
    }
    for own in presets.values_mut() {
        let mut preset = default.clone();
        // The kind of test that a preset names replaces the default's.
        if gives(own, "test_max_games") {
            preset.retain(|key, _| key != "test_bounds" && key != "test_confidence");
        } else if gives(own, "test_bounds") {
            preset.remove("test_max_games");
        }
        // In self-play `both_` and `dev_` are one setting: the preset's own wins, and then dev's.
        let yields = |key: &str, from: &str, to: &str, of: &Preset| {
            is_self_play && key.starts_with(from) && gives(of, &key.replacen(from, to, 1))
        };
        preset.retain(|key, _| !yields(key, "dev_", "both_", own));
        preset.append(own);
        own.clone_from(&preset);
        own.retain(|key, _| !yields(key, "both_", "dev_", &preset));
    }
    presets
}

/// `OpenBench` hands its `win_adj` to fastchess, where it is one-sided unless it says otherwise.
pub fn resign_rule(win_adj: &str) -> String {
    if win_adj.contains("twosided") {
        win_adj.to_owned()
    } else {
        format!("{win_adj} twosided=false")
    }
}

/// `OpenBench` tells the variant by the name of the book.
pub fn is_chess960_book(name: &str) -> bool {
    ["FRC", "960", "FISCHER"]
        .iter()
        .any(|word| name.to_uppercase().contains(word))
}

fn gives(preset: &Preset, key: &str) -> bool {
    preset.get(key).and_then(text_of).is_some()
}

/// What a preset's field holds, unless it is left blank.
fn text_of(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    (!["", "N/A"].contains(&text.as_str())).then_some(text)
}

/// `g++>=11.0.0` without its version.
fn program(tool: &str) -> &str {
    tool.split('>').next().unwrap_or(tool).trim()
}
