//! The commands that need no coordinator: `stats`, `book` and `completions`.

use serde_json::json;

use crate::support::{Workspace, engine, word};

#[test]
fn stats_gives_the_figures_of_pair_counts() {
    let workspace = Workspace::new();
    // A mean of 3/4 with a variance of 1/32, over 400 pairs.
    let stats = workspace.json("stats --ptnml 0,0,100,200,100 --sprt 0,5");
    let is_near = |key: &str, value: f64| (stats[key].as_f64().unwrap() - value).abs() < 0.05;
    assert!(is_near("elo", 400.0 * 3f64.log10()), "{stats}");
    assert!(is_near("nelo", 800.0 / 10f64.ln()), "{stats}");
    assert_eq!(
        (&stats["games"], &stats["verdict"]),
        (&json!(800), &json!("passed"))
    );

    let text = workspace.run("stats --ptnml 0,0,0,0,0").with_code(0).stdout;
    assert!(text.starts_with("Elo   | n/a\n"), "{text}");
    for (counts, remark, is_made) in [
        ("0,0,100,200,100", "Median-unbiased Elo", true),
        ("1,2,3,2,1", "unbiased", false),
        ("10,0,0,0,0", "One side won every game", true),
        ("0,0,0,0,0", "One side won every game", false),
    ] {
        let run = workspace.run(&format!("stats --ptnml {counts} --sprt 0,5"));
        assert_eq!(run.stdout.contains(remark), is_made, "{run:?}");
    }
    workspace
        .run("stats --ptnml 1,2")
        .with_code(2)
        .saying("not five pair counts");
}

#[test]
fn stats_gives_a_match_without_pairs_its_elo_from_single_games() {
    let workspace = Workspace::new();
    let pair = "[Round \"1\"][White \"dev\"][Black \"old\"] 1. e4 e5 1-0\n\
                [Round \"1\"][White \"old\"][Black \"dev\"] 1. d4 d5 1/2-1/2\n";
    workspace.write("games.pgn", pair.repeat(50));
    // A mean of 3/4 with a deviation of 1/4, over 100 games.
    let stats = workspace.json("stats --pgn games.pgn --sprt 0,5");
    let elo = |score: f64| 400.0 * (score / (1.0 - score)).log10();
    for (key, value) in [
        ("games", 100.0),
        ("wins", 50.0),
        ("elo", elo(0.75)),
        ("elo_error95", (elo(0.799) - elo(0.701)) / 2.0),
        ("nelo", 800.0 / 10f64.ln()),
    ] {
        assert!(
            (stats[key].as_f64().unwrap() - value).abs() < 0.01,
            "{key}: {stats}"
        );
    }
    assert!(stats["llr"].is_null() && stats["verdict"].is_null());
    assert_eq!(stats["players"], json!({ "dev": "dev", "base": "old" }));
    let warning = stats["warnings"][0].as_str().unwrap();
    assert!(warning.contains("single games"), "{stats}");
    let run = workspace.run("stats --pgn games.pgn --base dev --part 1");
    let text = run.with_code(0).saying(&warning[..60]).stdout;
    assert!(text.contains("W: 0 L: 50 D: 50\nPenta | n/a"), "{text}");
}

#[test]
fn book_check_reports_by_line() {
    let workspace = Workspace::new();
    workspace.write("book.pgn", "1. e4 *\n1. d4 *\n1. e4 *\n1. e4 e5 2. Ke3 *\n");
    let run = workspace.run("book check book.pgn").with_code(2);
    for text in [
        "Openings | 2\n",
        "1, dropped (line 3)",
        "Problems | 1\n  line 4",
    ] {
        assert!(run.stdout.contains(text), "{run:?}");
    }
}

#[test]
fn book_generate_writes_a_clean_book_and_overwrites_nothing() {
    let workspace = Workspace::new();
    let flags = "--out new.epd --count 20 --nodes 100";
    let generate = format!("book generate --engine {} {flags}", word(engine()));
    workspace.run(&generate).with_code(0);
    assert_eq!(workspace.json("book check new.epd")["openings"], 20);
    workspace
        .run(&generate)
        .with_code(2)
        .saying("exists already");
}

#[test]
fn completions_offer_files_only_for_paths() {
    let workspace = Workspace::new();
    workspace.run("completions PowerShell").with_code(0);
    let script = workspace.run("completions zsh").with_code(0).stdout;
    for (flag, is_path) in [("--book=", true), ("--preset=", false), ("--model=", false)] {
        let line = script.lines().find(|line| line.contains(flag)).unwrap();
        assert_eq!(line.contains("_files"), is_path, "{line}");
    }
}
