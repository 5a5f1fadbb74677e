//! The form in which the games of a pair are stored. Databases hold it, so it can never change.
//!
//! It is range-coded: each game's outcome, ending and length, and then every ply. A move is a choice
//! among the mover's pieces and then among that piece's squares, so it can be read only from the
//! opening. A score, depth or time is its distance from what the earlier ones suggest.

mod range_coder;

use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, ByColor, Chess, Color, Move, Position, Rank, Role, Square, attacks};

use self::range_coder::{Coder, Decoder, Encoder, Sizes};
use crate::legal_move::{legal_move, pawn_pushes};
use crate::{Ending, Game, Opening, Outcome, Pair, Ply, Score, Variant};

const OUTCOMES: [Outcome; 3] = [
    Outcome::Won(Color::White),
    Outcome::Drawn,
    Outcome::Won(Color::Black),
];
const ENDINGS: [Ending; 13] = [
    Ending::Checkmate,
    Ending::Stalemate,
    Ending::InsufficientMaterial,
    Ending::Repetition,
    Ending::FiftyMoves,
    Ending::Resignation,
    Ending::DrawAdjudication,
    Ending::Tablebase,
    Ending::MoveCap,
    Ending::TimeLoss,
    Ending::IllegalMove,
    Ending::Crash,
    Ending::Stall,
];
const PROMOTIONS: [Role; 4] = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen];
/// The fifty-move rule ends every game sooner.
const MAX_PLIES: u64 = 1 << 16;

/// Packs a pair but for its evidence, while the referee replays it.
pub struct PairPacker {
    encoder: Encoder,
    model: Model,
}

impl PairPacker {
    /// Each ply of both games must then be added, in order.
    pub fn new(pair: &Pair) -> Self {
        let plies = pair.games[0].plies.len() + pair.games[1].plies.len();
        let (mut encoder, mut model) = (Encoder::new(4 * plies), Model::default());
        for game in &pair.games {
            choice(&mut encoder, &OUTCOMES, game.outcome);
            choice(&mut encoder, &ENDINGS, game.ending);
            model.lengths.code(&mut encoder, game.plies.len() as u64);
        }
        Self { encoder, model }
    }

    /// `mv` is the move of `ply`, and is legal in `position`.
    pub fn add(&mut self, position: &Chess, mv: Move, ply: &Ply) {
        let from = mv.from().unwrap_or(Square::A1);
        code_move(&mut self.encoder, position, [from, mv.to()], mv.promotion());
        self.model.code(&mut self.encoder, position.turn(), *ply);
    }

    /// The packed pair.
    pub fn finish(self) -> Vec<u8> {
        self.encoder.finish()
    }
}

/// A packed pair, of which the results have been read.
pub struct PackedPair {
    /// Its games have no plies yet.
    pub results: Pair,
    lengths: [u64; 2],
    decoder: Decoder,
    model: Model,
}

impl PackedPair {
    /// Any bytes give some results, so it takes a checksum to notice damage.
    pub fn new(bytes: Vec<u8>) -> Self {
        let (mut decoder, mut model, mut lengths) = (Decoder::new(bytes), Model::default(), [0; 2]);
        let games = lengths.each_mut().map(|length| {
            let outcome = choice(&mut decoder, &OUTCOMES, Outcome::Drawn);
            let ending = choice(&mut decoder, &ENDINGS, Ending::Stall);
            *length = model.lengths.code(&mut decoder, 0).min(MAX_PLIES);
            Game {
                plies: Vec::new(),
                outcome,
                ending,
                evidence: None,
            }
        });
        Self {
            results: Pair { games },
            lengths,
            decoder,
            model,
        }
    }

    /// The whole games, unless they are damaged or were played from other openings.
    pub fn unpack(mut self, openings: [&Opening; 2], variant: Variant) -> Option<Pair> {
        let games = self.results.games.iter_mut().zip(openings);
        for ((game, opening), length) in games.zip(self.lengths) {
            let mut position = opening.position();
            for _ in 0..length {
                let uci = code_move(&mut self.decoder, &position, [Square::A1; 2], None)?;
                let mv = legal_move(uci, &position)?;
                let ply = Ply {
                    uci: mv.to_uci(variant.castling_mode()),
                    score: None,
                    depth: 0,
                    millis: 0,
                };
                game.plies
                    .push(self.model.code(&mut self.decoder, position.turn(), ply)?);
                position.play_unchecked(mv);
            }
        }
        Some(self.results)
    }
}

fn choice<T: Copy + PartialEq>(coder: &mut impl Coder, all: &[T], chosen: T) -> T {
    let (mut place, mut count) = (0, 0);
    for &other in all {
        place = if other == chosen { count } else { place };
        count += 1;
    }
    all[usize::from(coder.uniform(place, count))]
}

fn code_square<C: Coder>(coder: &mut C, all: Bitboard, square: Square) -> Option<Square> {
    let count = u16::try_from(all.count()).ok().filter(|&it| it > 0)?;
    let lower = all & Bitboard((1 << u32::from(square)) - 1);
    let place = coder.uniform(lower.count().try_into().ok()?, count);
    if C::DECODES {
        all.into_iter().nth(place.into())
    } else {
        Some(square)
    }
}

/// A king castles by moving onto its rook.
fn code_move(
    coder: &mut impl Coder,
    position: &Chess,
    [from, to]: [Square; 2],
    promotion: Option<Role>,
) -> Option<UciMove> {
    let (board, turn) = (position.board(), position.turn());
    let from = code_square(coder, position.us(), from)?;
    let role = board.role_at(from)?;
    let reach = attacks::attacks(from, role.of(turn), board.occupied()) & !position.us();
    let targets = match role {
        Role::Pawn => {
            let en_passant = Bitboard::from(turn.relative_rank(Rank::Sixth));
            pawn_pushes(from.into(), position) | reach & (position.them() | en_passant)
        }
        Role::King => reach | position.castles().castling_rights() & position.us(),
        _ => reach,
    };
    let to = code_square(coder, targets, to)?;
    let promotes = role == Role::Pawn && Bitboard::BACKRANKS.contains(to);
    let promotion = promotes.then(|| choice(coder, &PROMOTIONS, promotion.unwrap_or(Role::Queen)));
    Some(UciMove::Normal {
        from,
        to,
        promotion,
    })
}

/// What the plies so far suggest of the next.
#[derive(Default)]
struct Model {
    lengths: Sizes,
    /// The last centipawns, from White's side.
    lead: i64,
    /// Zero stands for a mate or no score, which then follows in `mates`.
    scores: Sizes,
    mates: Sizes,
    depths: Column,
    millis: Column,
}

impl Model {
    /// Codes all but the move.
    fn code(&mut self, coder: &mut impl Coder, turn: Color, ply: Ply) -> Option<Ply> {
        let sign = turn.fold_wb(1, -1);
        let (change, mate) = match ply.score {
            Some(Score::Centipawns(it)) => (1 + fold(i64::from(it) - sign * self.lead), 0),
            Some(Score::Mate(moves)) => (0, 1 + fold(moves.into())),
            None => (0, 0),
        };
        let score = if let Some(change) = self.scores.code(coder, change).checked_sub(1) {
            let centipawns: i32 = unfold(change)
                .checked_add(sign * self.lead)?
                .try_into()
                .ok()?;
            self.lead = sign * i64::from(centipawns);
            Some(Score::Centipawns(centipawns))
        } else if let Some(mate) = self.mates.code(coder, mate).checked_sub(1) {
            Some(Score::Mate(unfold(mate).try_into().ok()?))
        } else {
            None
        };
        Some(Ply {
            uci: ply.uci,
            score,
            depth: self
                .depths
                .code(coder, turn, ply.depth.into())?
                .try_into()
                .ok()?,
            millis: self.millis.code(coder, turn, ply.millis)?,
        })
    }
}

/// Numbers that stay near each side's recent mean.
#[derive(Default)]
struct Column {
    /// In sixteenths.
    means: ByColor<i64>,
    distances: Sizes,
}

impl Column {
    fn code(&mut self, coder: &mut impl Coder, turn: Color, value: u32) -> Option<u32> {
        let mean = &mut self.means[turn];
        let expected = (*mean + 8) >> 4;
        let distance = self
            .distances
            .code(coder, fold(i64::from(value) - expected));
        let value: u32 = unfold(distance).checked_add(expected)?.try_into().ok()?;
        *mean += (16 * i64::from(value) - *mean) >> 2;
        Some(value)
    }
}

/// 0, -1, 1, -2 and so on become 0, 1, 2, 3.
fn fold(number: i64) -> u64 {
    (number << 1 ^ number >> 63).cast_unsigned()
}

fn unfold(number: u64) -> i64 {
    (number >> 1).cast_signed() ^ -(number & 1).cast_signed()
}

#[cfg(test)]
mod tests;
