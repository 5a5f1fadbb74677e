//! Limits and adjudication rules as people type them.

use std::time::Duration;

use elomill_arena::{Clock, DrawRule, Limit, ResignRule, Rules};

use crate::support::assert_says;

#[test]
fn limits_are_read_in_every_form() {
    for (typed, shown) in [
        ("40/10", "40/10.0+0.0s"),
        ("60+1", "60.0+1.0s"),
        ("60", "60.0+0.0s"),
        ("40/1:30+1", "40/90.0+1.0s"),
        ("1:02.5+0.25", "62.5+0.25s"),
        ("1:30:00+30", "5400.0+30.0s"),
        ("0+5", "0.0+5.0s"),
        (".5+.05", "0.5+0.05s"),
        (" 8s + 0.08S\r\n", "8.0+0.08s"),
        ("8.0+0.08s", "8.0+0.08s"),
        ("8s+80ms", "8.0+0.08s"),
        ("0.1000000000000+0.07", "0.1+0.07s"),
        ("n=5000", "N=5000"),
        ("Nodes = 5000", "N=5000"),
        ("D=8", "D=8"),
        ("MT=100", "MT=100"),
        ("movetime=2.5ms", "MT=2.5"),
    ] {
        let limit: Limit = typed.parse().unwrap();
        assert_eq!(limit.to_string(), shown);
        assert_eq!(shown.parse::<Limit>().unwrap(), limit);
    }
}

#[test]
fn times_are_exact() {
    let clock = Clock {
        moves: None,
        base: Duration::from_millis(250),
        increment: Duration::from_micros(2500),
    };
    assert_eq!("0.25+0.0025".parse::<Limit>().unwrap(), Limit::Clock(clock));
}

#[test]
fn a_bad_limit_shows_the_accepted_forms() {
    let malformed =
        "10+ +1 0/10 40/ -1+1 1+-1 10+0,1 nan inf 1e3 1+1+1 1:60 1.5:00 1:1:1:1 . ８ X=1";
    let out_of_range =
        "0 0+0 N=0 N=1.5 D=-1 D=4294967297 MT=0 99999999999999999999 6001:00 1+0.0000000001";
    for typed in malformed
        .split(' ')
        .chain(out_of_range.split(' '))
        .chain([""])
    {
        assert_says(&typed.parse::<Limit>().unwrap_err(), "8+0.08");
    }
    assert_says(&"5mins+1".parse::<Limit>().unwrap_err(), "\"5mins\" is");
}

#[test]
fn rules_are_read_in_any_case_and_order() {
    let defaults = Rules::default();
    for typed in [
        "movecount=3 score=600",
        "Score = 600, MoveCount=3,",
        "movecount=3\tscore=600 twosided=TRUE",
    ] {
        assert_eq!(typed.parse().ok(), defaults.resign);
    }
    assert_eq!(
        "score=20,movecount=8,MOVENUMBER=34".parse().ok(),
        defaults.draw
    );
    assert_eq!(
        defaults.resign.unwrap().to_string(),
        "movecount=3 score=600"
    );
    assert_eq!(
        defaults.draw.unwrap().to_string(),
        "movenumber=34 movecount=8 score=20"
    );
}

#[test]
fn a_bad_rule_names_its_fault() {
    for (typed, words) in [
        ("movecuont=3 score=600", "did you mean `movecount`?"),
        ("movecount=3", "`score` is missing"),
        ("movecount=0 score=600", "`movecount` must be"),
        ("movecount=3 score=-600", "`score` must be"),
        ("movecount=3 score=600 score=700", "twice"),
        ("movecount=3 score=600 twosided=false", "both engines"),
        ("3 600", "key=value"),
    ] {
        assert_says(&typed.parse::<ResignRule>().unwrap_err(), words);
    }
    assert_says(
        &"".parse::<DrawRule>().unwrap_err(),
        "movenumber=34 movecount=8 score=20",
    );
}
