//! Games on the wire.

use elomill_arena::{Ending, Evidence, Game, Outcome, Pair, Ply, Score, Side};
use shakmaty::{Color, Role, Square, uci::UciMove};

use crate::validate::required;
use crate::{Invalid, mirror_enum, v1};

mirror_enum!(pub encode_side, decode_side: Side = v1::Side, "side", [Dev, Base]);
mirror_enum!(pub encode_ending, decode_ending: Ending = v1::Ending, "ending", [
    Checkmate, Stalemate, InsufficientMaterial, Repetition, FiftyMoves,
    Resignation, DrawAdjudication, Tablebase, MoveCap,
    TimeLoss, IllegalMove, Crash, Stall,
]);

impl TryFrom<v1::Pair> for Pair {
    type Error = Invalid;

    fn try_from(pair: v1::Pair) -> Result<Self, Invalid> {
        let games = [
            required("first game", pair.dev_white)?,
            required("second game", pair.dev_black)?,
        ];
        Ok(Self { games })
    }
}

impl From<Pair> for v1::Pair {
    fn from(pair: Pair) -> Self {
        let [dev_white, dev_black] = pair.games.map(|game| Some(game.into()));
        Self {
            dev_white,
            dev_black,
            openings: Vec::new(),
        }
    }
}

impl TryFrom<v1::Game> for Game {
    type Error = Invalid;

    fn try_from(game: v1::Game) -> Result<Self, Invalid> {
        let (moves, odd_byte) = game.moves.as_chunks();
        let columns = [game.scores.len(), game.depths.len(), game.millis.len()];
        if !odd_byte.is_empty() || columns != [moves.len(); 3] {
            return Err(Invalid::new("game", "its columns differ in length"));
        }
        let mut plies = Vec::with_capacity(moves.len());
        for (index, &bytes) in moves.iter().enumerate() {
            plies.push(Ply {
                uci: decode_move(u16::from_le_bytes(bytes))?,
                score: decode_score(game.scores[index])?,
                depth: game.depths[index].try_into().unwrap_or(u16::MAX),
                millis: game.millis[index],
            });
        }
        let outcome = match game.outcome() {
            v1::Outcome::WhiteWon => Outcome::Won(Color::White),
            v1::Outcome::BlackWon => Outcome::Won(Color::Black),
            v1::Outcome::Drawn => Outcome::Drawn,
            v1::Outcome::Unspecified => return Err(Invalid::new("game", "it has no outcome")),
        };
        Ok(Self {
            plies,
            outcome,
            ending: decode_ending(game.ending)?,
            evidence: game
                .evidence
                .map(Evidence::try_from)
                .transpose()?
                .map(Box::new),
        })
    }
}

impl From<Game> for v1::Game {
    fn from(game: Game) -> Self {
        let outcome = match game.outcome {
            Outcome::Won(Color::White) => v1::Outcome::WhiteWon,
            Outcome::Won(Color::Black) => v1::Outcome::BlackWon,
            Outcome::Drawn => v1::Outcome::Drawn,
        };
        let plies = || game.plies.iter();
        Self {
            moves: plies()
                .flat_map(|ply| encode_move(ply.uci).to_le_bytes())
                .collect(),
            scores: plies().map(|ply| encode_score(ply.score)).collect(),
            depths: plies().map(|ply| ply.depth.into()).collect(),
            millis: plies().map(|ply| ply.millis).collect(),
            outcome: outcome.into(),
            ending: encode_ending(game.ending),
            evidence: game.evidence.map(|evidence| (*evidence).into()),
            ..Self::default()
        }
    }
}

impl TryFrom<v1::Evidence> for Evidence {
    type Error = Invalid;

    fn try_from(evidence: v1::Evidence) -> Result<Self, Invalid> {
        Ok(Self {
            side: decode_side(evidence.side)?,
            summary: evidence.summary,
            exit: evidence.exit,
            stderr: evidence.stderr,
            transcript: evidence.transcript,
            replay: evidence.replay,
        })
    }
}

impl From<Evidence> for v1::Evidence {
    fn from(evidence: Evidence) -> Self {
        Self {
            side: encode_side(evidence.side),
            summary: evidence.summary,
            exit: evidence.exit,
            stderr: evidence.stderr,
            transcript: evidence.transcript,
            replay: evidence.replay,
        }
    }
}

fn encode_move(uci: UciMove) -> u16 {
    match uci {
        UciMove::Normal {
            from,
            to,
            promotion,
        } => u16::from(from) | u16::from(to) << 6 | promotion.map_or(0, u16::from) << 12,
        // Drops and null moves are never legal here. They become a1a1, which the referee refuses.
        UciMove::Put { .. } | UciMove::Null => 0,
    }
}

fn decode_move(bits: u16) -> Result<UciMove, Invalid> {
    let square = |bits: u16| Square::ALL[usize::from(bits % 64)];
    let promotion = (bits >> 12 != 0).then(|| Role::try_from(bits >> 12));
    Ok(UciMove::Normal {
        from: square(bits),
        to: square(bits >> 6),
        promotion: promotion
            .transpose()
            .map_err(|_| Invalid::new("move", "no such piece"))?,
    })
}

fn encode_score(score: Option<Score>) -> i64 {
    match score {
        None => 0,
        Some(Score::Centipawns(centipawns)) => 2 * i64::from(centipawns) + 1,
        Some(Score::Mate(moves)) => 2 * (i64::from(moves) - i64::from(moves <= 0)),
    }
}

fn decode_score(code: i64) -> Result<Option<Score>, Invalid> {
    let half = code >> 1;
    let score = match code {
        0 => return Ok(None),
        _ if code % 2 != 0 => half.try_into().map(Score::Centipawns),
        _ => (half + i64::from(half < 0)).try_into().map(Score::Mate),
    };
    score
        .map(Some)
        .map_err(|_| Invalid::new("score", "it is out of range"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_score_survives() {
        assert_eq!(decode_score(encode_score(None)).unwrap(), None);
        for number in [i32::MIN, -300, -1, 0, 1, 300, i32::MAX] {
            for score in [Score::Centipawns(number), Score::Mate(number)] {
                assert_eq!(
                    decode_score(encode_score(Some(score))).unwrap(),
                    Some(score)
                );
            }
        }
        assert!(decode_score(i64::MIN).is_err());
        assert!(decode_score(i64::MAX).is_err());
    }

    #[test]
    fn moves_have_the_documented_bits() {
        assert_eq!(
            encode_move("a7a8q".parse().unwrap()),
            48 + (56 << 6) + (5 << 12)
        );
        let decoded = (0..=u16::MAX).filter_map(|bits| Some((bits, decode_move(bits).ok()?)));
        assert!(decoded.clone().all(|(bits, uci)| encode_move(uci) == bits));
        assert_eq!(decoded.count(), 7 * 64 * 64);
    }

    #[test]
    fn a_game_with_ragged_columns_is_refused() {
        let mut game = v1::Game {
            moves: vec![12, 7],
            scores: vec![1],
            depths: vec![1],
            millis: vec![1],
            outcome: v1::Outcome::Drawn.into(),
            ending: v1::Ending::MoveCap.into(),
            ..v1::Game::default()
        };
        assert_eq!(v1::Game::from(Game::try_from(game.clone()).unwrap()), game);
        game.depths.clear();
        assert!(Game::try_from(game).is_err());
    }
}
