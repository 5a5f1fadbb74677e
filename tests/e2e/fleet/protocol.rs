//! What the coordinator makes of workers that repeat themselves, dawdle or report nonsense.

use elomill_proto::PROTOCOL_VERSION;
use serde_json::json;
use tonic::Code;

use super::fixture::{finished, metric, pairs};
use super::puppet::{Puppet, falsely_mated, illegal, lost, team_with_test, won};
use crate::support::{Team, wait_until};

#[test]
fn a_resent_report_counts_once_even_across_a_kill() {
    let mut team = team_with_test("", "--games 20");
    let worker = Puppet::join(&team, "worker", 3);
    let batch = worker.batch();
    worker.hand_in(&batch, &won());
    worker.hand_in(&batch, &won());

    team.kill();
    team.serve();
    Puppet::join(&team, "worker", 3).hand_in(&batch, &lost());
    assert_eq!(team.show(1)["pentanomial"], json!([0, 0, 0, 3, 0]));
}

#[test]
fn heartbeats_without_games_keep_no_lease_and_a_late_report_still_counts_once() {
    let team = team_with_test("--lease-timeout 1", "--games 4");
    let dawdler = Puppet::join(&team, "dawdler", 2);
    let lapsed = dawdler.batch();
    // It stays connected and keeps naming its lease, until it is offered its own pairs again.
    wait_until("the lease lapses", || {
        dawdler.ask(&[lapsed.lease_id]).is_ok()
    });

    let other = Puppet::join(&team, "other", 1);
    wait_until("the next lease lapses", || {
        metric(&team, "leased_pairs") == 0
    });
    let again = other.batch();
    assert_eq!(again.first_pair, lapsed.first_pair);
    other.hand_in(&again, &won());
    dawdler.hand_in(&lapsed, &lost());
    assert_eq!(finished(&team)["pentanomial"], json!([0, 1, 0, 1, 0]));
}

#[test]
fn an_impossible_game_is_refused_and_its_workers_pairs_are_played_again() {
    let team = team_with_test("", "--games 8");
    let honest = Puppet::join(&team, "honest", 1);
    for (name, games) in [("illegal", illegal()), ("boastful", falsely_mated())] {
        let liar = Puppet::join(&team, name, 1);
        liar.hand_in(&liar.batch(), &won());
        assert_eq!(liar.report(&liar.batch(), &games).unwrap().len(), 1);
        assert_eq!(
            liar.ask(&[]).unwrap_err(),
            "test 1 has sent this worker away; if its build failed, the test's author can let it try again with `elomill resume`"
        );
    }
    honest.play_on(&lost());

    let test = finished(&team);
    assert_eq!(test["pentanomial"], json!([0, 4, 0, 0, 0]));
    assert!(test["events"].to_string().contains("the referee refused"));
    assert_eq!(metric(&team, "pairs_refused_total"), 2);
}

#[test]
fn a_report_under_another_workers_lease_is_refused() {
    let team = team_with_test("", "--games 2");
    let [holder, other] = ["holder", "other"].map(|name| Puppet::join(&team, name, 1));
    let batch = holder.batch();
    assert_eq!(
        other.report(&batch, &won()).unwrap(),
        ["it was not leased to this worker"]
    );
    assert_eq!(pairs(&team.show(1)), 0);

    holder.hand_in(&batch, &lost());
    assert_eq!(finished(&team)["losses"], 1);
}

#[test]
fn another_version_of_the_protocol_is_told_what_to_install() {
    let team = Team::start("");
    let status = Puppet::speaking(PROTOCOL_VERSION + 1, &team, "future", 1)
        .err()
        .unwrap();
    assert_eq!(status.code(), Code::FailedPrecondition);
    assert!(
        status
            .message()
            .contains("install the coordinator's release"),
        "{status}"
    );
}
