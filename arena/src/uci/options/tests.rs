use super::*;

const DECLARED: [&str; 8] = [
    "option name Hash type spin default 16 min 1 max 1024",
    "option name Threads type spin default 1 min 1 max 64",
    "option name Eval File type string default <empty>",
    "option name Clear Hash type button",
    "option name Ponder type check default false",
    "option name Play type type combo default Solid var Solid var Very Risky",
    "option name Scale type spin default 0.5 min 0.1 max 2.5",
    "option name UCI_Chess960 type check default false",
];

fn declared() -> [Declaration; 8] {
    DECLARED.map(|line| Declaration::parse(line.as_bytes()).unwrap())
}

fn option(text: &str, origin: OptionOrigin) -> EngineOption {
    let mut parts = text.splitn(2, '=').map(str::to_owned);
    EngineOption {
        name: parts.next().unwrap(),
        value: parts.next(),
        origin,
    }
}

fn set(text: &str) -> Result<String, String> {
    let wanted = [option(text, OptionOrigin::User)];
    commands(&declared(), &wanted, Variant::Standard)
        .map(|lines| lines.concat().replace("setoption name ", ""))
        .map_err(|error| error.to_string())
}

#[test]
fn names_and_values_are_sent_as_the_engine_spells_them() {
    for (typed, sent) in [
        ("HASH= +1024", "Hash value 1024"),
        (" eval  file=a  b=c", "Eval File value a  b=c"),
        ("clear hash", "Clear Hash"),
        ("Clear Hash=true", "Clear Hash"),
        ("ponder=TRUE", "Ponder value true"),
        ("play type=very risky", "Play type value Very Risky"),
        ("Scale=1.25", "Scale value 1.25"),
        ("uci_chess960=false", ""),
    ] {
        assert_eq!(set(typed).as_deref(), Ok(sent));
    }
}

#[test]
fn what_the_engine_cannot_take_is_refused_with_a_remedy() {
    for (typed, remedy) in [
        ("Hsah=1", "did you mean \"Hash\"?"),
        ("Contempt=1", "its options include Hash, Threads"),
        ("Hash=1025", "a whole number from 1 to 1024"),
        ("Hash=0", "a whole number from 1 to 1024"),
        ("Hash=16MB", "a whole number from 1 to 1024"),
        ("Hash", "Hash=VALUE"),
        ("Ponder=maybe", "true or false"),
        ("Play type=Wild", "one of Solid, Very Risky"),
        ("Eval File=a\nquit", "one line"),
        ("Eval File=a\rquit", "one line"),
        ("UCI_Chess960=true", "--chess960"),
    ] {
        let message = set(typed).unwrap_err();
        assert!(message.contains(remedy), "{typed}: {message}");
    }
}

/// What an engine with these further options is sent, and the warnings.
fn fit(further: &[&str], wanted: &[EngineOption]) -> (Vec<String>, Vec<String>) {
    let lines = further.iter().map(|line| format!("option name {line}"));
    let further = lines.map(|line| Declaration::parse(line.as_bytes()).unwrap());
    let (declared, mut warnings) = (further.chain(declared()).collect::<Vec<_>>(), Vec::new());
    let options = fitted(&declared, wanted, &mut warnings);
    let lines = commands(&declared, &options, Variant::Standard).unwrap();
    let lines = lines.iter().map(|line| line.replace("setoption name ", ""));
    (lines.collect(), warnings)
}

#[test]
fn defaults_give_way() {
    let wanted = [
        option("hash=64", OptionOrigin::User),
        option("Hash=4096", OptionOrigin::Default),
        option("Move Overhead=10", OptionOrigin::Default),
    ];
    assert_eq!(fit(&[], &wanted), (vec!["Hash value 64".into()], vec![]));
}

#[test]
fn a_default_that_does_not_fit_becomes_the_nearest_value_that_does() {
    for (kind, nearest) in [
        ("spin default 64 min 32 max 512", Some(32)),
        ("spin default 4 min 1 max 8", Some(8)),
        ("combo default 64 var 4 var 24 var 64", Some(24)),
        ("spin default 1 min 9 max 1", None),
        ("check default true", None),
    ] {
        let wanted = [option("Hash=16", OptionOrigin::Default)];
        let (lines, warnings) = fit(&[&format!("Hash type {kind}")], &wanted);
        let line = nearest.map(|value| format!("Hash value {value}"));
        assert_eq!(lines, line.as_slice());
        let instead = nearest.map_or("its own".to_owned(), |value| value.to_string());
        let warning = format!("does not take the default Hash=16, so it plays with {instead}");
        assert_eq!(warnings, [warning]);
    }
}

#[test]
fn the_engine_decides_where_a_value_with_settings_in_it_ends() {
    let further = ["Backend type string default", "Lanes type string default"];
    for (value, expected) in [
        ("kind=cpu,gpus=2", &["kind=cpu,gpus=2"][..]),
        ("kind=cpu,lanes=2", &["kind=cpu", "Lanes value 2"]),
        (
            "a=1;b=2,Eval File=x,ponder=true",
            &["a=1;b=2", "Eval File value x", "Ponder value true"],
        ),
        (" kind=cpu,lanes=2", &["kind=cpu,lanes=2"]),
        ("kind=cpu,threads=2", &["kind=cpu,threads=2"]),
    ] {
        let (mut lines, warnings) = fit(&further, &[EngineOption::named("Backend", value)]);
        lines[0] = lines[0].replace("Backend value ", "");
        assert_eq!(lines, expected);
        assert_eq!(warnings, [""; 0]);
    }
    let (lines, warnings) = fit(&further, &[EngineOption::named("Backend", "a Eval File=b")]);
    assert_eq!(lines, ["Backend value a Eval File=b"]);
    assert!(warnings[0].starts_with("gets Eval File as a part of the value of Backend"));
}

#[test]
fn chess960_needs_an_engine_that_knows_it() {
    let result = commands(&declared()[..2], &[], Variant::Chess960);
    assert_eq!(result, Err(OptionError::NoChess960));
}

#[test]
fn no_declaration_or_value_puts_a_line_break_into_a_command() {
    let words = [
        "name", "type", "spin", "combo", "string", "var", "min", "max", "1", "-9", "é", "\n", "\0",
    ];
    let mut rng = fastrand::Rng::with_seed(3);
    let mut phrase = |most| {
        let picks = (0..rng.usize(..most)).filter_map(|_| rng.choice(words));
        picks.collect::<Vec<_>>().join(" ")
    };
    let mut accepted = 0;
    for _ in 0..3000 {
        let line = format!("option name {}", phrase(12));
        let command = Declaration::parse(line.as_bytes()).map(|d| d.command(Some(&phrase(5))));
        if let Some(Ok(command)) = command {
            assert!(!command.contains(char::is_control), "{command:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}
