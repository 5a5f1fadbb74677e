//! The network: its arithmetic, and its file.

use std::{fs, path::Path, process::Command};

use elomill_engine::{
    chess::Position,
    eval::nnue::{Accumulators, HiddenLayer, Network, NetworkError, Weights},
    random::Random,
};

const CHESS960: &str = "nrkbbqrn/pppppppp/8/8/8/8/PPPPPPPP/NRKBBQRN w GBgb - 0 1";

#[test]
fn updating_gives_the_same_as_starting_afresh_on_either_path() {
    let layer = |avx2| HiddenLayer::new(Weights::built_in().unwrap(), avx2);
    let mut updated = [true, false].map(layer);
    let mut random = Random::new(1);
    for game in 0..100 {
        let mut line = vec![[Position::default(), CHESS960.parse().unwrap()][game % 2].clone()];
        for _ in 0..400 {
            let position = line.last().unwrap();
            let afresh = layer(false).evaluate(position);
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
    let mut layer = HiddenLayer::new(Weights::built_in().unwrap(), true);
    let mut score = |turn| {
        let fen = format!("rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR {turn} KQkq - 0 1");
        layer.evaluate(&fen.parse().unwrap())
    };
    assert!(score("w") > 400 && score("b") < -400);
}

#[test]
fn the_released_network_gives_the_scores_that_it_always_did() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("first.nnue");
    let (network, weights) = (Network::read(&path).unwrap(), Weights::read(&path).unwrap());
    assert!(network.to_bytes() == fs::read(&path).unwrap());
    assert!(network == *Network::built_in().unwrap());
    let mut layer = HiddenLayer::new(weights.into(), true);
    for (fen, score) in [
        (CHESS960, 58),
        ("8/5pk1/6p1/R6p/P6P/r5P1/5PK1/8 w - - 5 41", 163),
        ("8/1P4k1/6p1/3Q4/7q/8/5PK1/8 b - - 3 55", -272),
    ] {
        let position = fen.parse().unwrap();
        assert_eq!(Accumulators::new(&network, true).evaluate(&position), score);
        assert_eq!(layer.evaluate(&position), score);
    }
}

#[test]
fn a_file_comes_back_whole_or_is_refused_with_the_cause() {
    let mut weights = Weights::clone(&Weights::built_in().unwrap());
    weights.king_buckets.0.rotate_left(1);
    let bytes = weights.to_bytes();
    assert!(Weights::from_bytes(&bytes).unwrap() == weights);
    assert!(Network::from_bytes(&bytes).is_err());
    for bytes in [bytes, Network::built_in().unwrap().to_bytes()] {
        let refusal = |change: &dyn Fn(&mut Vec<u8>)| {
            let mut bytes = bytes.clone();
            change(&mut bytes);
            Weights::from_bytes(&bytes).err().unwrap()
        };
        assert_eq!(refusal(&Vec::clear), NetworkError::Foreign);
        assert_eq!(refusal(&|it| it[0] ^= 1), NetworkError::Foreign);
        assert_eq!(refusal(&|it| it[8] = 9), NetworkError::Version(9));
        assert_eq!(
            refusal(&|it| it[10..12].fill(9)),
            NetworkError::Neurons(2313)
        );
        assert_eq!(refusal(&|it| it[10..12].fill(0)), NetworkError::Neurons(0));
        assert_eq!(refusal(&|it| it[5000] ^= 1), NetworkError::Damaged);
        assert_eq!(refusal(&|it| it.push(0)), NetworkError::Damaged);
        for length in [8, 9, 11, 20, 1000, bytes.len() - 1] {
            assert_eq!(
                refusal(&|it| it.truncate(length)),
                NetworkError::Truncated(length)
            );
        }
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
