//! The rules of chess, against known counts and against shakmaty.

use elomill_engine::{
    chess::{FenError, Game, Notation, Position, START_FEN, perft, pgn},
    random::Random,
};
use shakmaty::{
    CastlingMode, Chess, EnPassantMode, Position as _, PositionError, fen::Fen, san::San,
};

const GAMES: u64 = 150;
const MAX_PLIES: usize = 200;

/// A shuffled home rank may have both bishops on one colour, which counts as too much material.
fn oracle(fen: &str, mode: CastlingMode) -> Chess {
    let position = fen.parse::<Fen>().unwrap().into_position(mode);
    position
        .or_else(PositionError::ignore_too_much_material)
        .unwrap()
}

fn position(fen: &str) -> Position {
    fen.parse().unwrap()
}

#[test]
fn perft_gives_the_well_known_counts() {
    for (fen, depth, nodes) in [
        (START_FEN, 5, 4_865_609),
        (
            "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -",
            4,
            4_085_603,
        ),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 6, 11_030_083),
        (
            "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
            4,
            422_333,
        ),
        (
            "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8",
            4,
            2_103_487,
        ),
        (
            "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9",
            4,
            326_672,
        ),
    ] {
        assert_eq!(perft(&position(fen), depth), nodes, "{fen}");
    }
}

#[test]
fn perft_agrees_with_shakmaty_on_awkward_castling() {
    for (why, fen) in [
        (
            "the rook shields the king's destination",
            "4k3/8/8/8/8/8/8/qR1K4 w B -",
        ),
        ("the king stays where it is", "6kr/8/8/8/8/8/8/1RK5 w Bh -"),
        ("king and rook swap", "2rk4/8/8/8/8/8/8/5KR1 w Gc -"),
        (
            "X-FEN names an inner rook",
            "rr2k1rr/8/8/8/8/8/8/RR2K1RR w GQkb -",
        ),
    ] {
        let expected = shakmaty::perft(&oracle(fen, CastlingMode::Chess960), 3);
        assert_eq!(perft(&position(fen), 3), expected, "{why}");
    }
}

/// Plays random moves on both boards. The FEN also checks the key, which it computes afresh.
fn play_along(fen: &str, mode: CastlingMode, notation: Notation, random: &mut Random) {
    let (mut ours, mut theirs) = (position(fen), oracle(fen, mode));
    let mut earlier = Vec::new();
    for _ in 0..MAX_PLIES {
        let fen = Fen::from_position(&theirs, EnPassantMode::Always).to_string();
        assert_eq!(ours, position(&fen), "{fen}");
        let plain = Fen::from_position(&theirs, EnPassantMode::Legal).to_string();
        assert_eq!(
            ours.to_string(),
            plain.rsplit_once(' ').unwrap().0.to_owned() + " 1"
        );

        let legal = theirs.legal_moves();
        let name = |mv: &shakmaty::Move| mv.to_uci(mode).to_string();
        let noisy = legal
            .iter()
            .filter(|mv| mv.is_capture() || mv.is_promotion());
        for (generated, mut expected) in [
            (
                ours.legal_moves(),
                legal.iter().map(name).collect::<Vec<_>>(),
            ),
            (ours.noisy_moves(), noisy.map(name).collect()),
            (
                ours.quiet_moves(),
                legal
                    .iter()
                    .filter(|mv| !mv.is_capture() && !mv.is_promotion())
                    .map(name)
                    .collect(),
            ),
        ] {
            let mut generated: Vec<_> = generated.iter().map(|&mv| notation.write(mv)).collect();
            generated.sort();
            expected.sort();
            assert_eq!(generated, expected, "{fen}");
        }
        if legal.is_empty() {
            return;
        }
        for &mv in &earlier {
            assert_eq!(ours.is_legal(mv), ours.legal_moves().contains(&mv), "{fen}");
        }
        earlier.drain(..earlier.len() / 2);
        earlier.extend(ours.legal_moves().iter());
        let mv = legal[random.below(legal.len())];
        let own = notation.read(&ours, &name(&mv)).unwrap();
        let written = format!("[FEN \"{fen}\"] {}", San::from_move(&theirs, mv));
        let replayed = pgn::games(&written).next().unwrap().replay();
        assert_eq!(replayed.map(|game| game.moves), Ok(vec![own]), "{written}");
        ours = ours.play(own);
        theirs.play_unchecked(mv);
    }
}

#[test]
fn random_games_agree_with_shakmaty() {
    for seed in 0..GAMES {
        play_along(
            START_FEN,
            CastlingMode::Standard,
            Notation::Standard,
            &mut Random::new(seed),
        );
    }
}

/// A home rank with the king between its rooks, and the rooks' files as Shredder-FEN names them.
fn shuffled_home_rank(random: &mut Random) -> (String, String) {
    let mut rank = vec!['r', 'k', 'r'];
    for piece in "nnbbq".chars() {
        rank.insert(random.below(rank.len() + 1), piece);
    }
    let rooks = ('a'..='h').zip(&rank).filter(|&(_, &piece)| piece == 'r');
    (rank.iter().collect(), rooks.map(|(file, _)| file).collect())
}

#[test]
fn random_games_of_double_chess960_agree_with_shakmaty() {
    for seed in 0..GAMES {
        let mut random = Random::new(seed);
        let (black, black_rooks) = shuffled_home_rank(&mut random);
        let (white, white_rooks) = shuffled_home_rank(&mut random);
        let (white, white_rooks) = (white.to_uppercase(), white_rooks.to_uppercase());
        let fen =
            format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{white} w {white_rooks}{black_rooks} - 0 1");
        play_along(
            &fen,
            CastlingMode::Chess960,
            Notation::Chess960,
            &mut random,
        );
    }
}

#[test]
fn a_king_step_is_not_mistaken_for_castling() {
    let start = position("4k3/8/8/8/8/8/8/5K1R w H - 0 1");
    for notation in [Notation::Chess960, Notation::Standard] {
        let after = |text| start.play(notation.read(&start, text).unwrap());
        assert_eq!(after("f1g1"), position("4k3/8/8/8/8/8/8/6KR b - - 1 1"));
        assert_eq!(after("f1h1"), position("4k3/8/8/8/8/8/8/5RK1 b - - 1 1"));
    }
}

/// The first ply after which the game is drawn.
fn drawn_at(fen: &str, moves: &str) -> Option<usize> {
    let mut game = Game::new(position(fen));
    let index = moves.split_whitespace().position(|text| {
        game.play(Notation::Standard.read(game.position(), text).unwrap());
        game.is_drawn(0)
    });
    index.map(|index| index + 1)
}

#[test]
fn only_a_legal_en_passant_capture_delays_a_repetition() {
    let moves = format!("d7d5 {}", "e1d1 g8h8 d1e1 h8g8 ".repeat(3));
    assert_eq!(
        drawn_at("4r1k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", &moves),
        Some(9)
    );
    assert_eq!(
        drawn_at("r5k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", &moves),
        Some(10)
    );
}

#[test]
fn a_bad_fen_is_refused_with_its_cause() {
    for (fen, error) in [
        ("4k3/8/8/8/8/8/8/4K3 w", FenError::Fields),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 2", FenError::Fields),
        ("4k3/8/8/8/8/8/4K3 w - -", FenError::Board),
        ("4k4/8/8/8/8/8/8/4K3 w - -", FenError::Board),
        ("4k3/8/8/8/8/8/8/4♔3 w - -", FenError::Board),
        ("4k3/8/8/8/8/8/8/4K3 x - -", FenError::Turn),
        ("4k3/8/8/8/8/8/8/R3K3 w K -", FenError::Castling),
        ("4k3/8/8/8/8/8/8/4K3 w - e9", FenError::EnPassant),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", FenError::Counter),
        ("8/8/8/8/8/8/8/4K3 w - -", FenError::Material),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", FenError::Material),
        ("4k3/8/8/8/8/8/PPPPPPPP/QQ2K3 w - -", FenError::Material),
        ("4k3/8/8/8/8/8/4R3/4K3 w - -", FenError::IdleSideInCheck),
    ] {
        assert_eq!(fen.parse::<Position>(), Err(error), "{fen}");
    }
}

#[test]
fn a_damaged_fen_is_refused_or_else_playable() {
    const SYMBOLS: &[u8] = b"pnbrqkPNBRQK0123456789/ -wacdehAH";
    let mut random = Random::new(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut fen = b"r3k2r/1P6/2n5/3pP3/8/5B2/6p1/R3K2R w KQkq d6 0 1".to_vec();
        for _ in 0..2 {
            let index = random.below(fen.len());
            fen[index] = SYMBOLS[random.below(SYMBOLS.len())];
        }
        if let Ok(position) = String::from_utf8(fen).unwrap().parse() {
            perft(&position, 3);
            accepted += 1;
        }
    }
    assert!(accepted > 100, "only {accepted} were played from");
}

#[test]
fn an_exchange_is_worth_what_is_left_once_neither_side_wants_to_go_on() {
    for (fen, text, gain) in [
        ("4k3/8/8/3p4/8/8/8/3RK3 w - -", "d1d5", 100),
        ("4k3/8/4p3/3p4/8/8/8/3RK3 w - -", "d1d5", -400),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),
        ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", -400),
        ("3qk3/8/8/3n4/4P3/8/8/3RK3 w - -", "d1d5", 320),
        ("8/8/4k3/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),
        ("4k3/8/4p3/8/8/2N5/8/4K3 w - -", "c3d5", -320),
    ] {
        let position = position(fen);
        let mv = Notation::Standard.read(&position, text).unwrap();
        let reached = [gain, gain + 1].map(|threshold| position.gains_at_least(mv, threshold));
        assert_eq!(reached, [true, false], "{fen}");
    }
}
