//! Test files as people save them.

use elomill_submit::{Placement, Settings};

use crate::fixture::{Folder, assert_mentions, executables, utf16};

const TIDY: &str = r#"
dev-cmd = "../new"
base-cmd = "../old"
name = "1.50"
tc = "10+0.1"
sprt = "-1.75,0.25"
max-games = 10000
seed = 7
option = ["Hash=32", "Move Overhead=10"]
resign = "off"
draw = "movenumber=40 movecount=4 score=10"
chess960 = true
"#;

const LOOSE: &str = "
Dev_Cmd = ../new
BaseCmd = “../old”
name = 1.50
TC = 10+0.1   # Seconds.
sprt = [-1.75, 0.25]
max_games = 10,000
seed\u{A0}= '7'
resign = false
draw = { move-number = 40, movecount = 4, score = 10 }
chess960 = True

[options]
hash = 32
'Move Overhead' = 10";

#[test]
fn an_untidy_file_gives_the_same_test() {
    let (folder, _) = executables();
    let spec = |bytes: Vec<u8>| {
        let settings = Settings::read(folder.write("tests/a.toml", bytes)).unwrap();
        folder
            .try_prepare(settings, Placement::Remote)
            .unwrap()
            .spec
    };
    let expected = spec(TIDY.into());
    assert_eq!(expected.goal.max_pairs().unwrap().get(), 5000);
    assert_eq!(expected.setup.rules.resign, None);
    let windows = LOOSE.replace('\n', "\r\n");
    for bytes in [
        LOOSE.into(),
        utf16(&windows),
        format!("\u{FEFF}{windows}").into(),
    ] {
        assert_eq!(spec(bytes), expected);
    }
}

#[test]
fn an_error_gives_the_file_and_the_line() {
    let folder = Folder::empty();
    for (text, words) in [
        (
            "tc = '1+1'\n\nnodse = 5",
            ["line 3", "did you mean `nodes`?"],
        ),
        ("tc = '1+1'\r\nnodes = 5", ["line 2", "keep one"]),
        ("seed = 1\nSEED = 2", ["line 2", "two values"]),
        ("seed = 1\nseed = 2", ["line 2", "duplicate"]),
        ("\nname = \"open", ["line 2", "TOML"]),
        ("# Nothing yet", ["no settings", "leave the file out"]),
        ("book = ['a', 'b']", ["line 1", "not a list"]),
        ("[option]\n\nThreads = 0", ["line 3", "at least 1"]),
    ] {
        let error = Settings::read(folder.write("a.toml", text))
            .unwrap_err()
            .to_string();
        assert_mentions(&error, &words);
        assert_mentions(&error, &["a.toml"]);
    }
    let absent = Settings::read(folder.path.join("absent.toml")).unwrap_err();
    assert_mentions(&absent.to_string(), &["absent.toml", "cannot read"]);
    let branch = Settings::read("my-branch").unwrap_err();
    assert_mentions(&branch.to_string(), &["`--dev my-branch`"]);
    let project = Settings::read(folder.write("elomill.toml", "[build]")).unwrap_err();
    assert_mentions(&project.to_string(), &["is read by itself"]);
}

#[test]
fn an_unknown_preset_is_traced_to_its_line() {
    let (folder, both) = executables();
    let settings = Settings::read(folder.write("a.toml", "\npreset = 'lct'")).unwrap();
    let error = folder
        .try_prepare(both.over(settings), Placement::Local)
        .err()
        .unwrap();
    assert_mentions(
        &error.to_string(),
        &["a.toml, line 2", "did you mean `ltc`?"],
    );
}
