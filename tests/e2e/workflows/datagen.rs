//! `elomill datagen` and `elomill export`.

use std::collections::HashSet;
use std::fs;

use shakmaty::{CastlingMode, Chess, Position, fen::Fen};

use super::{QUICK, install, script};
use crate::support::{Team, Workspace, tags, wait_until};

fn generator() -> Workspace {
    let workspace = Workspace::new();
    install(&workspace, "engine", 2);
    workspace
}

fn distinct_openings(workspace: &Workspace, id: u64) -> usize {
    let pgn = workspace.run(&format!("pgn {id}")).with_code(0).stdout;
    let boards = tags(&pgn, "FEN")
        .into_iter()
        .map(|fen| fen.rsplitn(3, ' ').last().unwrap());
    boards.collect::<HashSet<_>>().len()
}

#[test]
fn an_export_of_nothing_does_not_pass_an_old_file_off_as_new() {
    let team = Team::start("");
    install(&team.workspace, "engine", 2);
    let (old, remote) = (team.workspace.write("old.txt", "old"), team.remote());
    team.workspace.json(&format!(
        "datagen --dev-cmd ./engine --games 2 {remote} --detach"
    ));
    let export = team
        .workspace
        .run(&format!("export 1 --out old.txt {remote}"));
    export.with_code(2).saying("has no games");
    assert_eq!(fs::read_to_string(old).unwrap(), "old");
}

#[test]
fn every_game_has_its_own_opening_and_the_three_forms_agree() {
    let workspace = generator();
    workspace.write(
        "one.epd",
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -\n",
    );
    let line =
        format!("datagen --dev-cmd ./engine {QUICK} --book one.epd --games 40 --random-plies 1");
    assert_eq!(
        workspace.json(&format!("{line} --out data.bin"))["games"],
        40
    );
    assert_eq!(distinct_openings(&workspace, 1), 40);

    let text = workspace.run("export 1").with_code(0).stdout;
    let records = fs::read(workspace.path("data.bin")).unwrap();
    assert!(text.lines().count() > 1000);
    assert_eq!(records.len(), 32 * text.lines().count());
    for (line, record) in text.lines().zip(records.chunks(32)) {
        let [fen, score, result] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let position: Chess = fen
            .parse::<Fen>()
            .unwrap()
            .into_position(CastlingMode::Standard)
            .unwrap();
        assert!(!position.is_check());
        // A record is from the mover's side, with the board turned over for Black.
        let (score, half_points) = (
            score.parse::<i16>().unwrap(),
            ["0.0", "0.5", "1.0"]
                .iter()
                .position(|it| *it == result)
                .unwrap(),
        );
        let occupied = position.board().occupied();
        let expected = position.turn().fold_wb(
            (occupied, score, half_points),
            (occupied.flip_vertical(), -score, 2 - half_points),
        );
        let stored = u64::from_le_bytes(record[..8].try_into().unwrap());
        assert_eq!(
            (
                stored.into(),
                i16::from_le_bytes([record[24], record[25]]),
                record[26].into()
            ),
            expected
        );
    }

    let count = |flags| {
        workspace
            .run(&format!("export 1 {flags}"))
            .with_code(0)
            .stdout
            .lines()
            .count()
    };
    let pgn = workspace.run("export 1 --format pgn").with_code(0).stdout;
    let plies: usize = tags(&pgn, "PlyCount")
        .iter()
        .map(|plies| plies.parse::<usize>().unwrap())
        .sum();
    assert_eq!(count("--keep-checks --keep-captures --keep-mates"), plies);
    assert!(count("--max-score 50") < count(""));
    workspace
        .run(&line.replace("40", "4000"))
        .with_code(2)
        .saying("distinct openings for 4000 games");
}

#[test]
fn genfens_gives_the_openings_with_or_without_a_book() {
    let workspace = generator();
    workspace.write("pawns.epd", "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - -\n");
    for (id, book) in [(1, ""), (2, "--book pawns.epd")] {
        let flags = format!("{QUICK} --genfens --games 70 --max-moves 5 {book}");
        assert_eq!(
            workspace.json(&format!("datagen --dev-cmd ./engine {flags}"))["games"],
            70
        );
        assert_eq!(distinct_openings(&workspace, id), 70);
    }
    let pgn = workspace.run("pgn 2").stdout;
    assert!(
        tags(&pgn, "FEN")
            .iter()
            .all(|fen| !fen.contains(['r', 'R']))
    );
}

#[test]
fn an_engine_with_no_genfens_is_refused_before_any_game() {
    let workspace = generator();
    workspace.write(
        "engine",
        script(1).replace("genfens*) exec", "genfens*) exit; exec"),
    );
    let refusal = workspace.run(&format!(
        "datagen --dev-cmd ./engine {QUICK} --genfens --json"
    ));
    assert_eq!(
        refusal
            .with_code(2)
            .saying("gave 0 playable openings")
            .json()["games"],
        0
    );
}

#[test]
fn positions_can_be_had_while_it_runs() {
    let team = Team::start("");
    install(&team.workspace, "engine", 1);
    let _worker = team.worker("rack");
    team.workspace.json(&format!(
        "datagen --dev-cmd ./engine {QUICK} --detach {}",
        team.remote()
    ));
    let export = || {
        team.workspace
            .run(&format!("export 1 {}", team.remote()))
            .with_code(0)
            .stdout
    };
    wait_until("there are positions", || !export().is_empty());
    assert_eq!(team.show(1)["state"], "running");
}
