//! The network: its arithmetic, and its file.

use std::{fs, path::Path, process::Command};

use elomill_engine::{
    chess::Position,
    eval::nnue::{Accumulators, Network, NetworkError},
    random::Random,
};

const CHESS960: &str = "nrkbbqrn/pppppppp/8/8/8/8/PPPPPPPP/NRKBBQRN w GBgb - 0 1";

#[test]
fn updating_gives_the_same_as_starting_afresh_on_either_path() {
    let network = Network::built_in().unwrap();
    let mut updated = [true, false].map(|avx2| Accumulators::new(&network, avx2));
    let mut random = Random::new(1);
    for game in 0..100 {
        let mut line = vec![[Position::default(), CHESS960.parse().unwrap()][game % 2].clone()];
        for _ in 0..400 {
            let position = line.last().unwrap();
            let afresh = Accumulators::new(&network, false).evaluate(position);
            assert_eq!(
                updated.each_mut().map(|it| it.evaluate(position)),
                [afresh; 2],
                "{position}"
            );
            // Like a search, it often takes moves back.
            let moves = position.legal_moves();
            if moves.is_empty() || random.below(8) == 0 {
                line.truncate(line.len().saturating_sub(1 + random.below(4)).max(1));
            } else {
                line.push(position.play(moves[random.below(moves.len())]));
            }
        }
    }
}

#[test]
fn the_network_knows_that_a_queen_is_worth_having() {
    let network = Network::built_in().unwrap();
    let score = |turn| {
        let fen = format!("rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR {turn} KQkq - 0 1");
        Accumulators::new(&network, true).evaluate(&fen.parse().unwrap())
    };
    assert!(score("w") > 400 && score("b") < -400);
}

#[test]
fn a_file_comes_back_whole_or_is_refused_with_the_cause() {
    let network = Network::built_in().unwrap();
    let bytes = network.to_bytes();
    assert!(Network::from_bytes(&bytes).unwrap() == *network);
    let refusal = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = bytes.clone();
        change(&mut bytes);
        Network::from_bytes(&bytes).err().unwrap()
    };
    assert_eq!(refusal(&Vec::clear), NetworkError::Foreign);
    assert_eq!(refusal(&|it| it[0] ^= 1), NetworkError::Foreign);
    assert_eq!(refusal(&|it| it[8] = 9), NetworkError::Version(9));
    assert_eq!(
        refusal(&|it| it[10..12].fill(1)),
        NetworkError::Neurons(257)
    );
    assert_eq!(refusal(&|it| it[5000] ^= 1), NetworkError::Damaged);
    assert_eq!(refusal(&|it| it.push(0)), NetworkError::Damaged);
    for length in [8, 9, 11, 1000, bytes.len() - 1] {
        assert_eq!(
            refusal(&|it| it.truncate(length)),
            NetworkError::Truncated(length)
        );
    }
}

#[test]
fn make_embeds_the_evalfile_and_a_bad_one_is_named_at_once() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("a bad network");
    fs::create_dir_all(&folder).unwrap();
    let (network, engine) = (folder.join("cut.nnue"), folder.join("engine"));
    fs::write(&network, &Network::built_in().unwrap().to_bytes()[..100]).unwrap();
    let build = Command::new("make")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .arg(format!("EXE={}", engine.display()))
        .arg(format!("EVALFILE={}", network.display()))
        .arg("RUSTFLAGS=-C opt-level=0")
        .output()
        .unwrap();
    assert!(build.status.success(), "{build:?}");
    let run = Command::new(engine).arg("bench").output().unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&run.stderr).contains("cut off after 100 of"),
        "{run:?}"
    );
}
