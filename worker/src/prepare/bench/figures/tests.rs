use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn read(output: &str) -> (Option<u64>, Option<u64>) {
    let lines = output.lines().map(Figures::of_line);
    let figures = lines.fold(Figures::default(), Figures::updated_by);
    (figures.nodes, figures.nps)
}

#[test]
fn all_known_layouts_are_read() {
    for output in [
        "4977905 nodes 2110175 nps",
        "Total time (ms) : 309\nNodes searched  : 4977905\nNodes/second    : 2110175",
        "Time  : 1481ms\nNodes : 4977905\nNPS   : 2110175",
        "TIME: 2359 milliseconds\nNODES: 4977905\nNPS: 2110175",
        "OVERALL:      4977905 nodes  2110175 nps",
        "Bench: 4,977,905 nodes, 2,110,175 nps.",
        "4977905 nodes 2110175 nps 2359 ms",
        "Time 2359 ms / 4977905 nodes / 2110175.73 nodes/s",
        "depth 13 nodes 4977905 nps 2110175",
        "info string 4977905 nodes 2110175 nps",
        "info depth 5 seldepth 7 nodes 4977905 nps 2110175 time 3 pv e2e4",
        "OVERALL:     359 ms       4977905 nodes    2110175 nps",
        "Nodes: 4 977 905\nNPS: 2\u{202f}110\u{202f}175",
        "4.977.905 nodes 2'110'175 nps",
        "4977905 nodes 2.110175e+06 nps",
        "nodes=4977905,nps=2110175",
        "Nodes......4977905\nNPS - 2110175",
        "2359ms nodes 4977905 nps 2110175",
        "time=2359 nodes=4977905 nps=2110175",
        "Total nodes 4977905\nNodes per second 2110175",
        "\x1b[1;32m4977905\x1b[0m nodes \x1b[32m2110175\x1b[0m nps",
    ] {
        assert_eq!(read(output), (Some(4_977_905), Some(2_110_175)), "{output}");
    }
}

#[test]
fn the_last_line_with_each_figure_wins() {
    let output = "info depth 1 nodes 20 nps 9\n30 nodes 8 nps\nNODES: 4646465\nbye";
    assert_eq!(read(output), (Some(4_646_465), Some(8)));
}

#[test]
fn no_figure_is_taken_from_a_part_of_a_number() {
    for number in [
        "1.5M",
        "1.5 M",
        "12 k",
        "3 million",
        "4.000",
        "1,5",
        "2110175,73",
        "-5",
        ".5",
        "3/50",
        "1:30",
        "10-20",
        "50%",
        "0x10",
        "1.2.3",
    ] {
        for (output, expected) in [
            (format!("{number} nodes 1000 nps"), (None, Some(1000))),
            (format!("4000 nodes {number} nps"), (Some(4000), None)),
            (format!("nodes {number} nps 1000"), (None, Some(1000))),
            (format!("Nodes: 4000\nNPS: {number}"), (Some(4000), None)),
        ] {
            assert_eq!(read(&output), expected, "{output}");
        }
    }
    assert_eq!(read("1.5 nodes 7.9 nps"), (None, Some(7)));
    assert_eq!(read("1e+06 nodes 1e+06 nps"), (None, Some(1_000_000)));
    assert_eq!(read("Nodes: 4000 NPS: 1500 knps"), (Some(4000), None));
}

#[test]
fn other_talk_of_nodes_is_no_figure() {
    for output in [
        "Unknown command: bench",
        "option name nodestime type spin default 0",
        "usage: go nodes <n>",
        "version 1.2.3 nodes",
        "Nodes: 99999999999999999999999",
    ] {
        assert_eq!(read(output), (None, None), "{output}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_before_the_summary_disturbs_it(
        noise in "(nodes|nps|info|second|[0-9]{1,22}|[ :=.,/\n]|\x1b\\[|\\PC){0,40}",
        nodes: u64,
        nps: u64,
    ) {
        let output = format!("{noise}\n{nodes} nodes {nps} nps");
        prop_assert_eq!(read(&output), (Some(nodes), Some(nps)));
    }
}
