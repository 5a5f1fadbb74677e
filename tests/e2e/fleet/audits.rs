//! Pairs that other owners' workers play again.

use serde_json::Value;

use super::fixture::{finished, pairs, test_when};
use super::puppet::{Puppet, lost, won};
use crate::support::{Team, self_play};

/// Makes the next worker one of a new owner's.
fn change_owner(team: &mut Team, owner: &str) {
    team.worker_token = team.token(&format!("--role worker --owner {owner}"));
}

fn worker<'a>(test: &'a Value, name: &str) -> &'a Value {
    let mut workers = test["workers"].as_array().unwrap().iter();
    workers.find(|worker| worker["name"] == name).unwrap()
}

#[test]
#[ignore = "needs many seconds of processor time"]
fn real_workers_of_two_owners_confirm_each_other() {
    let mut team = Team::start("--audit-share 100");
    change_owner(&mut team, "first");
    let _first = team.worker("first");
    let games = "--depth 1 --max-moves 5 --games 90000 --detach";
    team.workspace
        .json(&format!("test {} {games} {}", self_play(), team.remote()));
    // Audits are given out between batches, so one should be waiting when the second worker asks.
    test_when(&team, |test| pairs(test) > 0);
    change_owner(&mut team, "second");
    let _second = team.worker("second");

    let test = test_when(&team, |test| {
        (0..2).all(|worker| test["workers"][worker]["audits"]["compared"].as_u64() > Some(0))
    });
    for name in ["first", "second"] {
        assert_eq!(worker(&test, name)["audits"]["outvoted"], 0);
        assert_eq!(worker(&test, name)["standing"], "counted");
    }
}

#[test]
fn a_worker_that_makes_up_legal_games_is_outvoted_and_its_pairs_are_dropped() {
    let mut team = Team::start("--audit-share 100");
    // Far-off pawns make the openings differ, and leave the puppets' games legal.
    let ranks = ["8", "1p6", "2p5", "3p4", "4p3", "5p2"];
    let openings = ranks
        .iter()
        .flat_map(|fifth| ranks.map(|fourth| (fifth, fourth)));
    let openings = openings.flat_map(|pawns| ranks.map(|third| (pawns, third)));
    let book: Vec<_> = openings
        .map(|((fifth, fourth), third)| format!("7k/8/6K1/{fifth}/{fourth}/{third}/8/R7 w - - 0 1"))
        .collect();
    team.workspace.write("many.epd", book.join("\n"));
    let games = "--book many.epd --depth 1 --max-moves 1 --games 120 --detach";
    team.workspace
        .json(&format!("test {} {games} {}", self_play(), team.remote()));

    let puppets = [("liar", lost()), ("honest", won()), ("fair", won())].map(|(name, games)| {
        change_owner(&mut team, name);
        (Puppet::join(&team, name, 1), games)
    });
    let play_round = || {
        let batches = puppets
            .iter()
            .filter_map(|(puppet, games)| Some((puppet, games, puppet.ask(&[]).ok()?)));
        batches
            .map(|(puppet, games, batch)| puppet.hand_in(&batch, games))
            .count()
    };
    while play_round() > 0 {}

    let test = finished(&team);
    assert_eq!(worker(&test, "liar")["standing"], "excluded");
    assert_eq!((pairs(&test), &test["losses"]), (60, &Value::from(0)));
    assert_eq!(test["cpus"][0]["pentanomial"], test["pentanomial"]);
    assert_eq!(worker(&test, "honest")["audits"]["outvoted"], 0);
}
