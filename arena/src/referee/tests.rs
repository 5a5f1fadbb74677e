use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Color, Position};

use super::*;
use crate::Score::{Centipawns, Mate};
use crate::record::MAX_EVIDENCE_BYTES;
use crate::{
    DrawRule, Ending, Evidence, Game, Opening, Outcome, Pair, Ply, ResignRule, Score, Side, Variant,
};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const SHUFFLE: &str = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";
const FOOLS_MATE: &str = "f2f3 e7e5 g2g4 d8h4";
const WHITE_WINS: Outcome = Outcome::Won(Color::White);
const BLACK_WINS: Outcome = Outcome::Won(Color::Black);
const TWO: NonZeroU32 = NonZeroU32::new(2).unwrap();

fn opening(fen: &str) -> Opening {
    let fen: Fen = fen.parse().unwrap();
    let mode = CastlingMode::detect(fen.as_setup());
    fen.into_position::<Chess>(mode).unwrap().into()
}

fn plies(moves: &str) -> Vec<Ply> {
    let ply = |text: &str| Ply {
        uci: text.parse().unwrap(),
        score: None,
        depth: 0,
        millis: 0,
    };
    moves.split_whitespace().map(ply).collect()
}

/// The ply at which a game ends, and how. The scores repeat.
fn end(
    rules: Rules,
    fen: &str,
    moves: &str,
    scores: &[Option<Score>],
) -> Option<(usize, Ending, Outcome)> {
    let referee = Referee::new(rules, None);
    let mut state = GameState::new(&referee, &opening(fen));
    let mut scores = scores.iter().copied().cycle();
    plies(moves).iter().zip(1..).find_map(|(ply, count)| {
        let mv = ply.uci.to_move(state.position()).unwrap();
        state.play(mv, scores.next().flatten());
        let (ending, outcome) = state.conclusion()?;
        Some((count, ending, outcome))
    })
}

fn end_by_rule(fen: &str, moves: &str) -> Option<(usize, Ending, Outcome)> {
    end(Rules::default(), fen, moves, &[])
}

fn drawn(ply: usize, ending: Ending) -> (usize, Ending, Outcome) {
    (ply, ending, Outcome::Drawn)
}

#[test]
fn mate_outranks_the_fifty_move_rule() {
    let fen = "7k/8/6K1/8/8/8/8/R7 w - - 99 80";
    let mate = (1, Ending::Checkmate, WHITE_WINS);
    assert_eq!(end_by_rule(fen, "a1a8"), Some(mate));
    assert_eq!(end_by_rule(fen, "a1a2"), Some(drawn(1, Ending::FiftyMoves)));
    assert_eq!(end_by_rule(&fen.replace("99", "98"), "a1a2"), None);
}

#[test]
fn stalemate_and_dead_material_are_draws() {
    let stalemate = end_by_rule("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7");
    assert_eq!(stalemate, Some(drawn(1, Ending::Stalemate)));
    let dead = end_by_rule("7k/8/8/8/8/8/r7/KN6 w - - 0 1", "a1a2");
    assert_eq!(dead, Some(drawn(1, Ending::InsufficientMaterial)));
}

#[test]
fn only_usable_rights_make_positions_differ() {
    let moves = format!("d7d5 {}", "e1d1 g8h8 d1e1 h8g8 ".repeat(3));
    let pinned = end_by_rule("4r1k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", &moves);
    assert_eq!(pinned, Some(drawn(9, Ending::Repetition)));
    let free = end_by_rule("r5k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", &moves);
    assert_eq!(free, Some(drawn(10, Ending::Repetition)));

    let moves = "h1h2 e8d8 h2h1 d8e8 ".repeat(3);
    let castling = end_by_rule("4k3/8/8/8/8/8/8/4K2R w K - 0 1", &moves);
    assert_eq!(castling, Some(drawn(9, Ending::Repetition)));
}

#[test]
fn resigning_needs_both_engines_to_agree_without_a_break() {
    let end = |scores: &[Option<Score>]| end(Rules::default(), START, SHUFFLE, scores).unwrap();
    let cp = |value| Some(Centipawns(value));
    let resigned = |ply, outcome| (ply, Ending::Resignation, outcome);
    assert_eq!(end(&[cp(600), cp(-600)]), resigned(6, WHITE_WINS));
    assert_eq!(end(&[cp(i32::MIN), Some(Mate(5))]), resigned(6, BLACK_WINS));
    assert_eq!(end(&[cp(900), Some(Mate(0))]), resigned(6, WHITE_WINS));
    let played_on: [&[_]; 5] = [
        &[cp(700), cp(700)],
        &[cp(700), None],
        &[cp(700), cp(-599)],
        &[cp(700), cp(-700), cp(700), cp(-700), cp(-700), cp(700)],
        &[cp(700), cp(-700), cp(700), cp(-700), cp(700), cp(0)],
    ];
    for scores in played_on {
        assert_eq!(end(scores), drawn(8, Ending::Repetition), "{scores:?}");
    }
}

#[test]
fn a_level_game_is_drawn_once_it_is_old_enough() {
    let rules = Rules {
        draw: Some(DrawRule {
            move_number: 34,
            move_count: TWO,
            score: 20,
        }),
        ..Rules::default()
    };
    let end = |move_number: u32, black: Option<Score>| {
        let fen = START.replace("0 1", &format!("0 {move_number}"));
        end(rules, &fen, SHUFFLE, &[Some(Centipawns(20)), black]).unwrap()
    };
    let level = Some(Centipawns(-20));
    assert_eq!(end(50, level), drawn(4, Ending::DrawAdjudication));
    assert_eq!(end(32, level), drawn(6, Ending::DrawAdjudication));
    for black in [Some(Centipawns(-21)), Some(Mate(0)), None] {
        assert_eq!(end(50, black), drawn(8, Ending::Repetition));
    }
}

#[test]
fn the_move_cap_yields_to_mate() {
    let rules = Rules {
        max_moves: Some(TWO),
        ..Rules::default()
    };
    let capped = end(rules, START, SHUFFLE, &[]);
    assert_eq!(capped, Some(drawn(4, Ending::MoveCap)));
    let mated = end(rules, START, FOOLS_MATE, &[]);
    assert_eq!(mated, Some((4, Ending::Checkmate, BLACK_WINS)));
}

fn game(moves: &str, ending: Ending, outcome: Outcome) -> Game {
    Game {
        plies: plies(moves),
        outcome,
        ending,
        evidence: None,
    }
}

fn blaming(side: Side, stderr_bytes: usize, mut game: Game) -> Game {
    game.evidence = Some(Box::new(Evidence {
        side,
        summary: String::new(),
        exit: None,
        stderr: "e".repeat(stderr_bytes),
        transcript: String::new(),
        replay: String::new(),
    }));
    game
}

/// The flaw in `second`, the game in which base has White.
fn flaw(second: Game) -> Option<Flaw> {
    let games = [game(FOOLS_MATE, Ending::Checkmate, BLACK_WINS), second];
    let referee = Referee::new(Rules::default(), None);
    let objection = referee
        .check_games([&Opening::default(); 2], &Pair { games })
        .err()?;
    assert_eq!(objection.white, Side::Base);
    Some(objection.flaw)
}

#[test]
fn false_games_are_refused() {
    use Ending::{Checkmate, Repetition, Resignation, Stalemate};
    let illegal = |ply, text: &str| Flaw::IllegalMove(ply, text.parse::<UciMove>().unwrap());
    let after_mate = format!("{FOOLS_MATE} a2a3");
    let after_draw = format!("{SHUFFLE} {FOOLS_MATE}");
    let castling = "e2e4 e7e5 g1f3 g8f6 f1e2 f8e7 e1h1";
    for (moves, ending, expected) in [
        ("e2e4 e7e4", Checkmate, illegal(2, "e7e4")),
        (castling, Checkmate, illegal(7, "e1h1")),
        (&after_mate, Checkmate, illegal(5, "a2a3")),
        (&after_draw, Checkmate, Flaw::PlayedOn(8, Repetition)),
        ("e2e4", Resignation, Flaw::Unfinished(Resignation)),
        (FOOLS_MATE, Stalemate, Flaw::WrongEnding(Checkmate)),
        (SHUFFLE, Repetition, Flaw::WrongOutcome(Repetition)),
    ] {
        assert_eq!(flaw(game(moves, ending, BLACK_WINS)), Some(expected));
    }
}

#[test]
fn a_fault_must_be_that_of_the_side_to_move() {
    use Ending::{Checkmate, Crash, TimeLoss};
    let crash = || game("e2e4", Crash, WHITE_WINS);
    assert_eq!(flaw(blaming(Side::Dev, MAX_EVIDENCE_BYTES, crash())), None);
    let by_dev = |game| blaming(Side::Dev, 0, game);
    let oversized = blaming(Side::Dev, MAX_EVIDENCE_BYTES + 1, crash());
    let mate = game(FOOLS_MATE, Checkmate, BLACK_WINS);
    let crash_after_mate = game(FOOLS_MATE, Crash, BLACK_WINS);
    let winning_crash = game("e2e4", Crash, BLACK_WINS);
    let drawn_flag = game("e2e4", TimeLoss, Outcome::Drawn);
    let by_base = blaming(Side::Base, 0, crash());
    for (game, expected) in [
        (crash(), Flaw::MisplacedEvidence),
        (by_dev(mate), Flaw::MisplacedEvidence),
        (oversized, Flaw::OversizedEvidence),
        (by_base, Flaw::WrongCulprit(Side::Base)),
        (by_dev(crash_after_mate), Flaw::WrongEnding(Checkmate)),
        (by_dev(winning_crash), Flaw::WrongOutcome(Crash)),
        (by_dev(drawn_flag), Flaw::WrongOutcome(TimeLoss)),
    ] {
        assert_eq!(flaw(game), Some(expected));
    }
}

/// Random moves with random scores, decided as the runner decides them.
fn random_game(referee: &Referee, opening: &Opening, rng: &mut fastrand::Rng) -> Game {
    let mut state = GameState::new(referee, opening);
    let mut plies = Vec::new();
    loop {
        if let Some((ending, outcome)) = state.conclusion() {
            return Game {
                plies,
                ..game("", ending, outcome)
            };
        }
        let mv = rng.choice(state.position().legal_moves()).unwrap();
        let scores = [Centipawns(rng.i32(-40..40)), Mate(rng.i32(-2..3))];
        let score = scores.get(rng.usize(..3)).copied();
        state.play(mv, score);
        plies.push(Ply {
            uci: mv.to_uci(referee.rules.variant.castling_mode()),
            score,
            depth: 1,
            millis: 1,
        });
    }
}

#[test]
fn an_honest_game_is_accepted_and_no_shorter_one() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut endings = std::collections::BTreeSet::new();
    let setups = [
        (Variant::Standard, START),
        (Variant::Standard, "7k/8/5K2/8/8/8/8/6Q1 w - - 60 70"),
        (Variant::Chess960, "rk2r3/p7/8/8/8/8/7P/4RKR1 w GEea - 0 1"),
    ];
    for (variant, fen) in setups.into_iter().cycle().take(120) {
        let (move_count, score) = (TWO, 30);
        let rules = Rules {
            variant,
            resign: rng.bool().then_some(ResignRule { move_count, score }),
            draw: rng.bool().then_some(DrawRule {
                move_number: 10,
                move_count,
                score,
            }),
            max_moves: NonZeroU32::new(rng.u32(..200)),
        };
        let (referee, opening) = (Referee::new(rules, None), opening(fen));
        let games = [(); 2].map(|()| random_game(&referee, &opening, &mut rng));
        let mut pair = Pair { games };
        assert_eq!(referee.check_games([&opening; 2], &pair), Ok(()));
        endings.extend(pair.games.iter().map(|game| game.ending.to_string()));
        pair.games[rng.usize(..2)].plies.pop();
        assert!(referee.check_games([&opening; 2], &pair).is_err());
    }
    assert!(endings.len() >= 7, "too few kinds of ending: {endings:?}");
}

#[test]
fn one_sided_resigning_needs_only_the_losers_scores() {
    let rules = Rules {
        resign: Some(ResignRule {
            move_count: TWO,
            score: 600,
        }),
        ..Rules::default()
    };
    let ending = |one_sided, scores: &[i32]| {
        let adjudication = Adjudication {
            one_sided,
            ..Adjudication::default()
        };
        let referee = Referee::new(rules, None).with(adjudication);
        let mut state = GameState::new(&referee, &opening(START));
        let mut moves = plies("e2e4 e7e5 d2d4 d7d5 a2a3 a7a6")
            .into_iter()
            .zip(scores)
            .zip(1..);
        moves.find_map(|((ply, &score), count)| {
            state.play(
                ply.uci.to_move(state.position()).unwrap(),
                Some(Centipawns(score)),
            );
            Some((count, state.conclusion()?.1))
        })
    };
    assert_eq!(
        ending(true, &[0, -600, 0, -600, 0, -600]),
        Some((4, WHITE_WINS))
    );
    assert_eq!(ending(false, &[0, -600, 0, -600, 0, -600]), None);
    assert_eq!(
        ending(true, &[-600, -900, -600, -900]),
        Some((3, BLACK_WINS))
    );
    assert_eq!(ending(true, &[900, -600, 900, -599, 900, -600]), None);
}

#[test]
fn absent_tables_are_trusted_only_where_they_could_have_ended_the_game() {
    let holds = |tablebase_pieces, tablebase_outcomes, fen| {
        let limits = Adjudication {
            tablebase_pieces,
            tablebase_outcomes,
            ..Adjudication::default()
        };
        let game = || Game {
            plies: Vec::new(),
            outcome: WHITE_WINS,
            ending: Ending::Tablebase,
            evidence: None,
        };
        let referee = Referee::new(Rules::default(), None).with(limits);
        referee
            .check(
                &opening(fen),
                &Pair {
                    games: [game(), game()],
                },
            )
            .is_ok()
    };
    let (both, draws) = (
        crate::TablebaseOutcomes::Both,
        crate::TablebaseOutcomes::Draws,
    );
    let rook_and_pawn = "4k3/8/8/8/8/8/P7/R3K3 w - - 0 40";
    assert!(holds(Some(4), both, rook_and_pawn));
    assert!(!holds(Some(3), both, rook_and_pawn));
    assert!(!holds(None, both, rook_and_pawn));
    assert!(!holds(Some(4), draws, rook_and_pawn));
    assert!(!holds(Some(4), both, "4k3/8/8/8/8/8/P7/R3K3 w - - 1 40"));
    assert!(!holds(Some(4), both, "4k3/8/8/8/8/8/P7/R3K3 w Q - 0 40"));
    assert!(!holds(Some(4), both, "4k3/8/8/8/8/8/8/N3K3 w - - 0 40"));
}
