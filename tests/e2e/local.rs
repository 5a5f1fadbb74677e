//! Tests on one machine, with the embedded coordinator and worker.

use crate::support::{Workspace, self_play};

#[test]
fn a_deeper_search_passes_and_a_shallower_one_fails() {
    let workspace = Workspace::new();
    let test = |depths: &str| workspace.run(&format!("test {} {depths} --sprt 0,100", self_play()));

    let passed = test("--dev-depth 4 --base-depth 1")
        .with_code(0)
        .saying("Dashboard: http://127.0.0.1:");
    assert!(
        passed
            .stdout
            .contains("(-2.94, 2.94) [0.00, 100.00]\nGames | N: "),
        "{passed:?}"
    );
    test("--dev-depth 1 --base-depth 4").with_code(1);

    let tests = workspace.json("list");
    assert_eq!(
        [&tests[0]["state"], &tests[1]["state"]],
        ["failed", "passed"]
    );
}
