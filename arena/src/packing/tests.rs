use fastrand::Rng;
use shakmaty::{CastlingMode, fen::Fen};

use super::*;

/// Between them they soon lead to castling on both wings, en passant and promotions.
const STARTS: [(&str, Variant); 3] = [
    (
        "r3k2r/1P4p1/8/2pP4/4p3/8/1p1P1PP1/R3K2R w KQkq c6 0 1",
        Variant::Standard,
    ),
    ("1r4kr/8/8/8/8/8/8/RK2R3 w EAhb - 0 1", Variant::Chess960),
    (
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        Variant::Standard,
    ),
];

fn opening(fen: &str) -> Opening {
    let fen: Fen = fen.parse().unwrap();
    fen.into_position::<Chess>(CastlingMode::Chess960)
        .unwrap()
        .into()
}

/// A number of any size, often an extreme one.
fn any_number(rng: &mut Rng) -> i32 {
    [i32::MIN, i32::MAX, -1, 0]
        .get(rng.usize(..20))
        .copied()
        .unwrap_or(rng.i32(..) >> rng.u32(..32))
}

fn random_game(opening: &Opening, variant: Variant, plies: usize, rng: &mut Rng) -> Game {
    let mut position = opening.position();
    let ply = || {
        let mv = rng.choice(position.legal_moves())?;
        position.play_unchecked(mv);
        let number = any_number(rng);
        Some(Ply {
            uci: mv.to_uci(variant.castling_mode()),
            score: [
                None,
                Some(Score::Mate(number)),
                Some(Score::Centipawns(number)),
            ][rng.usize(..3)],
            depth: rng.u16(..) >> rng.u32(..16),
            millis: any_number(rng).cast_unsigned(),
        })
    };
    Game {
        plies: std::iter::from_fn(ply).take(plies).collect(),
        outcome: OUTCOMES[rng.usize(..OUTCOMES.len())],
        ending: ENDINGS[rng.usize(..ENDINGS.len())],
        evidence: None,
    }
}

fn pack(opening: &Opening, pair: &Pair, mut see: impl FnMut(Move)) -> Vec<u8> {
    let mut packer = PairPacker::new(pair);
    for game in &pair.games {
        let mut position = opening.position();
        for ply in &game.plies {
            let mv = ply.uci.to_move(&position).unwrap();
            packer.add(&position, mv, ply);
            position.play_unchecked(mv);
            see(mv);
        }
    }
    packer.finish()
}

#[test]
fn every_kind_of_move_and_number_comes_back() {
    let (mut rng, mut kinds) = (Rng::with_seed(1), [0; 3]);
    for (fen, variant) in STARTS.into_iter().cycle().take(1500) {
        let opening = opening(fen);
        let games = [rng.usize(..4), rng.usize(..150)]
            .map(|plies| random_game(&opening, variant, plies, &mut rng));
        let pair = Pair { games };
        let packed = pack(&opening, &pair, |mv| {
            let is_kind = [mv.is_castle(), mv.is_en_passant(), mv.is_promotion()];
            (0..3).for_each(|kind| kinds[kind] += u32::from(is_kind[kind]));
        });
        assert_eq!(
            PackedPair::new(packed).unpack([&opening; 2], variant),
            Some(pair)
        );
    }
    assert!(kinds.iter().all(|&count| count > 20), "{kinds:?}");
}

/// If this fails, stored games can no longer be read.
#[test]
fn the_form_is_that_of_database_format_7() {
    const PACKED: &[u8] = &[
        204, 190, 232, 217, 44, 157, 129, 12, 197, 107, 219, 36, 119, 46, 226, 164, 8, 180, 0, 12,
        188, 15, 145, 141, 229, 79, 191, 40, 185, 101, 51, 202, 58, 132, 234, 110, 23, 94, 232, 34,
        108, 0, 0, 177, 116, 64, 36, 123, 191, 6, 0, 0, 91, 75, 226, 94, 77, 202, 39, 180, 0, 5,
        165, 54, 238, 162, 3, 159, 27, 16, 220, 0, 40, 151, 13, 117, 93, 172, 96, 35, 76, 0, 10,
        46, 115, 23, 213, 106, 19, 71, 168, 57, 0, 35, 248, 185, 251, 58, 156, 153, 138, 0, 19,
        148, 137, 218, 24, 232, 81, 152, 0, 114, 139, 190, 252, 64, 26, 87, 91, 59, 0, 11, 231,
        159, 245, 142, 132, 129, 89, 52,
    ];
    let scores = [35, -20, 70_000, -69_990].map(|it| Some(Score::Centipawns(it)));
    let scores = scores.into_iter().chain([None, Some(Score::Mate(-2))]);
    let game = |moves: &str, outcome, ending| {
        let ply = |((uci, score), index): ((&str, _), u16)| Ply {
            uci: uci.parse().unwrap(),
            score,
            depth: 20 - index,
            millis: 9_u32.pow(index.into()),
        };
        let plies = moves.split(' ').zip(scores.clone().cycle()).zip(0..);
        Game {
            plies: plies.map(ply).collect(),
            outcome,
            ending,
            evidence: None,
        }
    };
    let games = [
        game(
            "d5c6 e8g8 f2f4 e4f3 b7a8n b2a1q e1f2 a1h1",
            OUTCOMES[2],
            Ending::Resignation,
        ),
        game("e1g1 h8h5 a1a8 e8d7 g2g3", Outcome::Drawn, Ending::MoveCap),
    ];
    let (pair, start) = (Pair { games }, opening(STARTS[0].0));
    assert_eq!(pack(&start, &pair, drop), PACKED);
    assert_eq!(
        PackedPair::new(PACKED.to_vec()).unpack([&start; 2], Variant::Standard),
        Some(pair)
    );
}

#[test]
fn numbers_come_back_after_their_weights_have_stopped_growing() {
    let numbers = || (0..40_000).map(|it| it % 7);
    let (mut encoder, mut sizes) = (Encoder::new(0), Sizes::default());
    numbers().for_each(|it| _ = sizes.code(&mut encoder, it));
    let (mut decoder, mut sizes) = (Decoder::new(encoder.finish()), Sizes::default());
    assert!(numbers().all(|it| sizes.code(&mut decoder, 0) == it));
}

#[test]
fn any_bytes_give_legal_games_or_none() {
    let (mut rng, start, mut refused) = (Rng::with_seed(2), opening(STARTS[0].0), 0);
    for _ in 0..5000 {
        let byte = |_| [0, 255, rng.u8(..), rng.u8(..)][rng.usize(..4)];
        let bytes = (0..40).map(byte).collect();
        match PackedPair::new(bytes).unpack([&start; 2], Variant::Standard) {
            Some(pair) => _ = pack(&start, &pair, drop),
            None => refused += 1,
        }
    }
    assert!((2500..5000).contains(&refused), "{refused}");
}
