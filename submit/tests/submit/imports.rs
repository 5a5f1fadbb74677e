//! Translating an engine's file from `OpenBench`.

use elomill_submit::NewProject;
use serde_json::{Value, json};

use crate::fixture::Folder;

/// The lines of the preset `stc`, when the file has these presets.
fn translated(presets: &Value) -> Vec<String> {
    let engine = json!({ "source": "", "nps": 1, "build": {}, "test_presets": presets });
    let folder = Folder::empty();
    let project = NewProject::from_openbench(&folder.write("Toy.json", engine.to_string()));
    let project = project.unwrap();
    assert_eq!(project.notes, [""; 0]);
    let (_, preset) = project.text.split_once("[presets.stc]\n").unwrap();
    preset.lines().map(str::to_owned).collect()
}

#[test]
fn a_blank_field_sets_nothing() {
    for blank in [Value::Null, json!(" "), json!("N/A")] {
        let lines = translated(&json!({
            "default": { "test_bounds": "[0, 3]", "both_options": "Hash=8" },
            "STC": {
                "both_options": blank, "base_branch": blank, "book_name": blank,
                "test_max_games": blank, "novelty": blank,
            },
        }));
        assert_eq!(lines, ["sprt = \"[0, 3]\""], "{blank}");
    }
}

#[test]
fn a_long_value_is_kept_whole() {
    let options: Vec<_> = (0..50).map(|number| format!("Option{number}=1")).collect();
    let options = options.join(" ");
    let lines = translated(&json!({ "STC": { "both_options": options } }));
    assert_eq!(lines, [format!("option = {options:?}")]);
}

#[test]
fn a_shared_book_is_written_once_and_self_play_has_each_key_once() {
    let text = |ltc_book: &str| {
        let engine = json!({
            "source": "", "nps": 1, "build": {},
            "test_presets": {
                "default": { "book_name": "a.epd" }, "STC": {}, "LTC": { "book_name": ltc_book },
            },
            "tune_presets": {
                "default": { "dev_options": "Hash=1", "both_time_control": "N=1" },
                "STC": { "both_options": "Hash=2", "dev_time_control": "N=2" },
            },
        });
        let folder = Folder::empty();
        let file = folder.write("Toy.json", engine.to_string());
        NewProject::from_openbench(&file).unwrap().text
    };
    let shared = text("a.epd");
    assert_eq!(shared.matches("#book").count(), 1);
    assert!(shared.contains("#book = \"a.epd\"\n\n[build]"), "{shared}");
    assert!(shared.ends_with("[presets.tune-stc]\noption = \"Hash=2\"\ntc = \"N=2\"\n"));
    assert_eq!(text("b.epd").matches("#book").count(), 2);
}

#[test]
fn a_one_sided_resign_rule_is_imported_as_openbench_plays_it() {
    for (sides, is_one_sided) in [
        ("", true),
        (" twosided=false", true),
        (" twosided=true", false),
    ] {
        let rule = format!("movecount=3 score=400{sides}");
        let engine = json!({
            "source": "", "nps": 1, "build": {},
            "test_presets": { "default": { "win_adj": rule }, "STC": {}, "LTC": {} },
        });
        let folder = Folder::empty();
        let file = folder.write("Toy.json", engine.to_string());
        let project = NewProject::from_openbench(&file).unwrap();
        assert!(project.text.contains("resign = \"movecount=3 score=400"));
        assert_eq!(
            project.text.contains("twosided=false"),
            is_one_sided,
            "{rule}"
        );
        assert_eq!(project.notes.len(), 0);
    }
}

#[test]
fn a_tune_keeps_its_schedule_and_its_length_in_games() {
    let engine = json!({
        "source": "", "nps": 1, "build": {},
        "tune_presets": {
            "A": { "spsa_iterations": 5000, "spsa_A_ratio": 0.2, "spsa_alpha": 0.7 },
            "B": { "spsa_iterations": 100, "spsa_pairs_per": 2, "spsa_reporting_type": "BULK" },
        },
    });
    let folder = Folder::empty();
    let project = NewProject::from_openbench(&folder.write("Toy.json", engine.to_string()));
    let project = project.unwrap();
    let expected = "[presets.tune-a]\ngames = \"80000\"\nspsa-a-ratio = \"0.2\"\nspsa-alpha = \"0.7\"\n\n\
                    [presets.tune-b]\ngames = \"400\"\n";
    assert!(project.text.ends_with(expected), "{}", project.text);
    assert_eq!(project.notes, [""; 0]);
}
