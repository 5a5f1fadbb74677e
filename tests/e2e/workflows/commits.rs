//! `elomill history` and `elomill bisect`, on a repository with a planted regression.

use serde_json::json;

use super::{QUICK, column, script};
use crate::local::toy::git;
use crate::support::{Finished, Team, Workspace};

const MAKEFILE: &str = "all:\n\tcp engine.sh $(EXE) && chmod +x $(EXE)\n";

/// Each commit is tagged with its subject.
struct Repository(Workspace);

impl Repository {
    fn new() -> Self {
        let repository = Self(Workspace::new());
        git(&repository.0.path(""), "init --initial-branch main repo");
        repository.0.write("repo/Makefile", MAKEFILE);
        let remark = |depth, remark: &str| format!("{}# {remark}\n", script(depth));
        for (subject, file, content) in [
            ("start", "engine.sh", script(7)),
            ("tidy", "engine.sh", remark(7, "tidy")),
            ("docs", "README.md", "An engine".to_owned()),
            ("broken", "Makefile", "all:\n\texit 1 # $(EXE)\n".to_owned()),
            ("mended", "Makefile", format!("{MAKEFILE}# mended\n")),
            ("regression", "engine.sh", script(1)),
            ("later", "engine.sh", remark(1, "later")),
            ("more-docs", "docs/plan.txt", "Win".to_owned()),
        ] {
            repository.0.write(&format!("repo/{file}"), content);
            repository.commit(subject);
        }
        repository
    }

    fn commit(&self, subject: &str) {
        for line in [
            "add --all".to_owned(),
            format!("commit -m {subject}"),
            format!("tag {subject}"),
        ] {
            self.git(&line);
        }
    }

    fn git(&self, line: &str) -> String {
        git(&self.0.path("repo"), line).trim().to_owned()
    }

    fn run(&self, line: &str) -> Finished {
        self.0.run(&format!("{line} --repo repo {QUICK} --json"))
    }
}

#[test]
fn a_history_shows_the_drop_skips_what_did_not_change_and_uses_results_again() {
    let repository = Repository::new();
    let first = repository
        .run("history start..regression --games 20")
        .with_code(0)
        .json();
    assert_eq!(
        column(&first, "/status"),
        json!([
            "reference",
            "finished",
            "same engine",
            "skipped",
            "finished",
            "finished"
        ])
    );
    assert!(
        first["members"][3]["trouble"]
            .as_str()
            .unwrap()
            .contains("build")
    );
    let wins = column(&first, "/test/wins");
    assert!(
        wins[5].as_u64().unwrap() + 3 < wins[4].as_u64().unwrap(),
        "{wins}"
    );

    let longer = repository
        .run("history start.. --games 20")
        .with_code(0)
        .json();
    assert_eq!(longer["games"], 20, "only one commit is new");
    assert_eq!(
        longer["members"][5]["test"]["id"],
        first["members"][5]["test"]["id"]
    );
    let other_terms = repository
        .run("history mended..regression --games 2 --base tidy")
        .with_code(0)
        .json();
    assert_eq!(other_terms["games"], 4);
    let timeline = repository.0.run("show 1").with_code(0).stdout;
    let drawn = |subject| {
        let row = timeline
            .lines()
            .find(|row| row.ends_with(subject) && row.contains("finished"));
        row.and_then(|row| row.find(" o").or(row.find("-o")))
            .expect(&timeline)
    };
    assert!(drawn("regression") < drawn("mended"), "{timeline}");
}

#[test]
fn a_bisection_finds_the_planted_regression_past_a_commit_that_does_not_build() {
    let repository = Repository::new();
    let found = repository
        .run("bisect start main --sprt -200,0")
        .with_code(0)
        .json();
    assert_eq!(found["culprit"], repository.git("rev-parse regression"));
    let statuses = column(&found, "/status");
    assert_eq!([&statuses[3], &statuses[8]], ["skipped", "confirmed"]);
    let again = repository
        .run("bisect start main --sprt -200,0")
        .with_code(0)
        .json();
    assert_eq!(
        (&again["culprit"], &again["games"]),
        (&found["culprit"], &json!(0))
    );

    let nothing = repository
        .run("bisect start mended --sprt -200,0")
        .with_code(3)
        .json();
    assert_eq!(
        (&nothing["state"], &nothing["culprit"]),
        (&json!("inconclusive"), &json!(null))
    );
}

#[test]
fn a_loss_beside_a_commit_that_cannot_be_built_has_two_suspects() {
    let repository = Repository::new();
    repository.git("checkout -b side tidy");
    repository.git("rm Makefile");
    repository.commit("no-makefile");
    repository.0.write("repo/Makefile", MAKEFILE);
    repository.0.write("repo/engine.sh", script(1));
    repository.commit("weak");
    let found = repository
        .run("bisect start weak --sprt -200,0")
        .with_code(0)
        .json();
    let suspects = ["no-makefile", "weak"].map(|tag| repository.git(&format!("rev-parse {tag}")));
    assert_eq!(
        (&found["suspects"], &found["culprit"]),
        (&json!(suspects), &json!(null))
    );
}

#[test]
fn a_range_from_a_merged_branch_leaves_out_the_commits_that_lack_it() {
    let repository = Repository::new();
    repository.git("checkout -b feature start");
    repository.0.write("repo/feature.h", "");
    repository.commit("gain");
    repository.git("checkout main");
    repository.git("merge feature -m merged");
    let history = repository.run("history gain..main --games 2");
    let subjects = column(&history.with_code(0).json(), "/subject");
    assert_eq!(subjects, json!(["gain", "merged"]));
}

#[test]
fn a_range_with_nothing_to_test_is_refused() {
    let repository = Repository::new();
    for (line, complaint) in [
        ("history main..main", "it is empty, since both ends"),
        ("bisect later start", "put the older commit first"),
        (
            "history tidy..docs",
            "none of its commits changes the engine",
        ),
        ("history strat..main", "did you mean `start`?"),
        ("history main", "write it as A..B"),
        ("bisect start main --sprt 0,5", "looks for a loss"),
        ("history broken..later --games 2", "base"),
    ] {
        repository.run(line).with_code(2).saying(complaint);
    }
    assert_eq!(repository.0.json("list").as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs many seconds of processor time"]
fn a_timeline_uses_the_passes_between_its_commits_also_of_edits_that_were_then_committed() {
    let repository = Repository(Workspace::new());
    git(&repository.0.path(""), "init --initial-branch main repo");
    repository.0.write("repo/Makefile", MAKEFILE);
    let deepen = |depth| repository.0.write("repo/engine.sh", script(depth));
    let pass = |flags| {
        repository
            .run(&format!("test --sprt 0,80 {flags}"))
            .with_code(0)
            .json()["id"]
            .clone()
    };
    deepen(1);
    repository.commit("start");
    deepen(2);
    let of_edits = pass("--base HEAD");
    repository.commit("deeper");
    repository.0.write("repo/README.md", "An engine");
    repository.commit("docs");
    deepen(4);
    repository.commit("deepest");
    let of_commit = pass("--dev deepest --base docs");
    pass("--dev deepest --base docs --option 'Move Overhead=3'");

    let history = repository
        .run("history start..deepest --games 60")
        .with_code(0)
        .json();
    let timeline = &history["timeline"];
    assert_eq!(timeline["sprts"], json!([of_commit, of_edits]));
    assert_eq!(timeline["on_other_terms"], 1);
    let (commits, own) = (&timeline["commits"], column(&history, "/test/elo_error95"));
    assert_eq!(commits[2]["elo"], commits[1]["elo"]);
    assert!(commits[1]["elo_error95"].as_f64().unwrap() < own[1].as_f64().unwrap());
    let shown = repository
        .0
        .run(&format!("show {}", history["id"]))
        .with_code(0);
    assert!(shown.stdout.contains("between these commits (2, 1)"));

    // The engine's page goes on from the history with what has passed since.
    deepen(5);
    repository.commit("latest");
    pass("--dev latest --base deepest");
    let team = Team::on(repository.0, "");
    let mut page = ureq::get(format!("http://{}/engines/repo", team.address))
        .call()
        .unwrap();
    let page = page.body_mut().read_to_string().unwrap();
    assert!(
        page.contains("2, 1), less") && page.contains("4. latest</td><td class=\"number\"><b>+"),
        "{page}"
    );
}
