//! A fixed-nodes test gives the same games however badly its machines are treated.

use super::fixture::{finished, outbox_size, pairs, test_when};
use super::proxy::Proxy;
use crate::support::{Team, Workspace, self_play, wait_until};

const PAIRS: usize = 40;

/// The lines of a PGN as words, without the date and the comments, which hold times.
fn moves(pgn: &str) -> Vec<&str> {
    let text = pgn
        .split('{')
        .map(|part| part.split_once('}').map_or(part, |(_, rest)| rest));
    let lines = text
        .flat_map(str::lines)
        .filter(|line| !line.starts_with("[Date"));
    lines.flat_map(str::split_whitespace).collect()
}

#[test]
fn kills_lost_replies_and_cut_connections_change_no_game() {
    let limits = "--dev-nodes 400 --base-nodes 200 --max-moves 40";
    let command = format!("test {} {limits} --games {}", self_play(), 2 * PAIRS);
    let calm = Workspace::new();
    let expected = calm.json(&format!("{command} --concurrency 1"));

    let mut team = Team::start("");
    let proxy = Proxy::start(&team.address);
    let mut follower = team
        .workspace
        .start(&format!("{command} --json {}", team.remote()));
    follower.wait_for("/tests/1");
    // A worker that hears no replies gets no more work, so the test cannot end early.
    proxy.lose_replies(true);

    // The first pair is committed, its reply is lost, and it is sent again.
    let survivor = team.worker_via(&proxy.address, "survivor");
    test_when(&team, |test| pairs(test) > 0);
    let sent = proxy.reports_of(0);
    proxy.cut();
    wait_until("the pair is resent", || proxy.reports_of(0) > sent.max(1));

    // Its worker is killed, and sends it from disk to a coordinator that was killed too.
    drop(survivor);
    assert!(outbox_size(&team, "survivor") > 0);
    let (stored, sent) = (pairs(&team.show(1)), proxy.reports_of(0));
    team.kill();
    team.serve();
    assert!(pairs(&team.show(1)) >= stored);
    let _survivor = team.worker_via(&proxy.address, "survivor");
    wait_until("the outbox is resent", || proxy.reports_of(0) > sent);

    // Another worker is killed for good, with a pair on loan.
    let victim = team.worker_via(&proxy.address, "victim");
    test_when(&team, |test| test["workers"][1].is_object());
    drop(victim);
    assert_eq!(team.show(1)["state"], "running");

    // The rest is played at full speed by two workers, through more cuts and another kill.
    let _newcomer = team.worker_via(&proxy.address, "newcomer");
    proxy.lose_replies(false);
    for milestone in [10, 20] {
        proxy.cut();
        test_when(&team, |test| pairs(test) >= milestone);
    }
    team.kill();
    team.serve();

    let result = follower.finish().with_code(0).json();
    for key in [
        "state",
        "games",
        "wins",
        "draws",
        "losses",
        "pentanomial",
        "elo",
    ] {
        assert_eq!(
            [&result[key], &finished(&team)[key]],
            [&expected[key]; 2],
            "{key}"
        );
    }
    let games = team
        .workspace
        .run(&format!("pgn 1 {}", team.remote()))
        .stdout;
    assert_eq!(games.matches("[Result ").count(), 2 * PAIRS);
    assert_eq!(moves(&games), moves(&calm.run("pgn 1").stdout));
}
