//! Values, and how layers combine.

use std::time::Duration;

use elomill_arena::Side::{Base, Dev};
use elomill_arena::{OptionOrigin, Rules, Timeouts, Variant};
use elomill_model::Goal;
use elomill_submit::compat::RunSettings;
use elomill_submit::{KEYS, Placement, Settings, ValueKind};

use crate::fixture::{Flags, Folder, Prepared, assert_mentions, executables};

fn layered(higher: Flags<'_>, lower: Flags<'_>) -> Prepared {
    let (folder, both) = executables();
    let settings = folder.settings(higher).over(folder.settings(lower));
    folder
        .try_prepare(settings.over(both), Placement::Local)
        .unwrap()
}

#[test]
fn every_key_takes_a_value_and_is_documented() {
    let page = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../docs/settings-reference.md"
    ))
    .unwrap();
    for key in KEYS {
        let value = match (key.name, key.value) {
            (_, ValueKind::Switch) => "true",
            ("sprt", _) => "-1.75,0.25",
            ("alpha" | "beta" | "spsa-alpha" | "spsa-gamma" | "spsa-a-ratio", _) => "0.1",
            ("method", _) => "genetic",
            ("model", _) => "logistic",
            ("resign" | "draw", _) => "off",
            ("scale-by" | "syzygy-results", _) => "both",
            ("book-order", _) => "sequential",
            ("pgn-extras", _) => "pv",
            (_, ValueKind::One("PIECES")) => "5",
            (_, ValueKind::Repeatable("NAME=VALUE")) => "A=8",
            _ => "8",
        };
        Settings::default()
            .set(key.name, value, "".as_ref())
            .unwrap();
        assert!(page.contains(&format!("`{}`", key.name)), "{}", key.name);
    }
}

#[test]
fn the_defaults_are_those_of_a_short_sprt() {
    let test = layered(&[], &[]);
    assert_eq!(test.limit(Dev), "8.0+0.08s");
    assert_eq!(test.options(Base), ["Threads=1", "Hash=16"]);
    let options = &test.spec.setup.engines.dev.options;
    assert!(options.iter().all(|it| it.origin == OptionOrigin::Default));
    assert_eq!(
        test.spec.goal.sprt().unwrap().bounds().to_string(),
        "[0.00, 5.00]"
    );
    assert_eq!(test.spec.setup.rules, Rules::default());
    assert_eq!(test.spec.setup.timeouts, Timeouts::default());
}

#[test]
fn built_in_presets_set_the_clock_and_insist_on_their_threads() {
    let long = layered(&[("preset", "LTC")], &[]);
    assert_eq!(long.limit(Dev), "40.0+0.4s");
    assert_eq!(long.options(Dev), ["Threads=1", "Hash=64"]);
    let parallel = layered(&[("preset", "smp")], &[]).spec.setup.engines.dev;
    assert_eq!(parallel.threads().get(), 4);
    assert_eq!(parallel.options[0].origin, OptionOrigin::User);
}

#[test]
fn a_higher_layer_replaces_what_contradicts_it() {
    let test = layered(
        &[
            ("nodes", "5,000"),
            ("base-depth", "4"),
            ("games", "10_000"),
            ("option", "hash=32"),
        ],
        &[
            ("dev-tc", "1+1"),
            ("sprt", "0,2"),
            ("alpha", "0.1"),
            ("dev-option", "HASH=8 Style=wild"),
        ],
    );
    assert_eq!([test.limit(Dev), test.limit(Base)], ["N=5000", "D=4"]);
    assert!(matches!(test.spec.goal, Goal::Games { pairs } if pairs.get() == 5000));
    assert_eq!(test.options(Dev), ["Threads=1", "Hash=32", "Style=wild"]);
    assert_eq!(test.options(Base), ["Threads=1", "Hash=32"]);

    let goal = layered(&[("sprt", "<0,2>")], &[("games", "10")]).spec.goal;
    assert_eq!(goal.sprt().unwrap().bounds().to_string(), "[0.00, 2.00]");
    let rules = layered(
        &[("max-moves", "off")],
        &[("max-moves", "9"), ("chess960", "yes")],
    )
    .spec
    .setup
    .rules;
    assert_eq!((rules.max_moves, rules.variant), (None, Variant::Chess960));

    let repo = Folder::engine();
    let settings = repo
        .settings(&[("dev", "main")])
        .over(repo.settings(&[("dev-cmd", "sh")]));
    let test = repo.try_prepare(settings, Placement::Local).unwrap();
    assert_eq!(test.names(Dev), ["Makefile", "main.c"]);
}

#[test]
fn a_precision_keeps_the_cap_of_a_lower_layer() {
    let lower = [("sprt", "0,2"), ("max-games", "100")];
    let goal = layered(&[("precision", "5")], &lower).spec.goal;
    assert!(matches!(goal, Goal::Precision { .. }));
    assert_eq!(goal.max_pairs().unwrap().get(), 50);
}

#[test]
fn a_bad_value_or_a_contradiction_carries_its_key() {
    for (flags, words) in [
        (&[("tc", "1+1"), ("nodes", "5")][..], "keep one"),
        (&[("sprt", "0,5"), ("games", "10")], "max-games"),
        (&[("games", "10"), ("alpha", "0.1")], "keep one"),
        (&[("dev", "main"), ("dev-cmd", "sh")], "keep one"),
        (&[("hash", "16"), ("option", "hash=32")], "two values"),
        (&[("tc", "10+")], "8+0.08"),
        (&[("games", "1.000")], "whole number"),
        (&[("games", "1,5")], "whole number"),
        (&[("games", "0")], "at least 1"),
        (&[("games", "3000000000")], "at most"),
        (&[("sprt", "5,0")], "do not increase"),
        (&[("beta", "5")], "0.05"),
        (&[("move-timeout", "nan")], "seconds"),
        (&[("move-timeout", "1e300")], "a day"),
        (&[("option", "Threads=two")], "whole number"),
        (&[("option", "A=b\nquit")], "line break"),
        (&[("book", " ")], "empty"),
        (&[("concurency", "2")], "did you mean `concurrency`?"),
    ] {
        let ((key, value), earlier) = flags.split_last().unwrap();
        let mut settings = Folder::empty().settings(earlier);
        let error = settings.set(key, value, "".as_ref()).unwrap_err();
        assert_eq!(error.key(), *key);
        assert_mentions(error.problem(), &[words]);
    }
}

#[test]
fn options_may_hold_spaces_and_come_several_at_once() {
    for (typed, expected) in [
        ("Clear Hash", &["Clear Hash"][..]),
        ("Eval File = my net.nnue", &["Eval File=my net.nnue"]),
        (
            "A=1, Move Overhead=10 B=x",
            &["A=1", "Move Overhead=10", "B=x"],
        ),
        ("A=\"x y=z\" B=", &["A=x y=z", "B="]),
        ("Path=/a;/b", &["Path=/a;/b"]),
    ] {
        assert_eq!(
            layered(&[("option", typed)], &[]).options(Dev)[2..],
            *expected
        );
    }
}

#[test]
fn units_are_kept_and_odd_games_are_rounded_up() {
    let flags = [
        ("games", "7"),
        ("move-timeout", "0.25"),
        ("time-margin", "0"),
        ("movetime", "2.5"),
        ("name", "a\u{7}b\nc"),
    ];
    let test = layered(&flags, &[]);
    assert_eq!(test.spec.goal.max_pairs().unwrap().get(), 4);
    assert!(test.warns("7 is rounded up to 8"));
    assert_eq!(
        test.spec.setup.timeouts.move_timeout,
        Duration::from_millis(250)
    );
    assert_eq!(test.spec.setup.timeouts.time_margin, Duration::ZERO);
    assert_eq!(test.limit(Dev), "MT=2.5");
    assert_eq!(test.spec.name, "a b c");
}

#[test]
fn settings_for_the_command_are_handed_back() {
    let folder = Folder::empty();
    let flags = folder.settings(&[("json", "true"), ("pin", "false"), ("pgn", "out.pgn")]);
    let file = folder.settings(&[("pin", "true"), ("token", "secret"), ("concurrency", "3")]);
    let settings = flags.over(file);
    let mut expected = RunSettings::default();
    expected.json = true;
    expected.pgn = Some(folder.path.join("out.pgn"));
    expected.token = Some("secret".to_owned());
    expected.concurrency = 3.try_into().ok();
    assert_eq!(settings.run(), expected);
    assert!(!format!("{settings:?}").contains("secret"));
}
