//! What the policy knows of a position, as small numbers that select its weights.

use std::array;

use crate::chess::{Bitboard, Color, Game, Move, Position, Role, Square, attacks};

pub const SQUARES: usize = Square::COUNT;
pub const ROLES: usize = Role::ALL.len();
/// The mover's roles, the opponent's, and none.
pub const PIECES: usize = 2 * ROLES + 1;
/// From one square to another: 15 files by 15 ranks.
pub const OFFSETS: usize = 15 * 15;
/// The plies whose moves the policy sees.
pub const HISTORY: usize = 4;
/// The kinds of [`View::links`].
pub const LINKS: usize = (4 * 3 + 8) * PIECES;
/// What an exchange may win, in centipawns, from a rook's loss to a rook's gain.
const GAINS: [i32; 7] = [-400, -200, -99, 0, 100, 200, 400];

/// One of `count` cases.
#[derive(Clone, Copy)]
pub struct Case {
    pub index: usize,
    pub count: usize,
}

/// The board from the mover's home rank, mirrored so that the mover's king is on the right.
pub struct View<'a> {
    game: &'a Game,
    pub position: &'a Position,
    flip: usize,
    pieces: [usize; SQUARES],
    /// From each square: its piece's attacks, and those through one piece.
    reach: [[Bitboard; SQUARES]; 2],
    /// The same by their targets.
    reached_by: [[Bitboard; SQUARES]; 2],
    /// For either side: the squares before its pawns, those behind, and those that they may attack.
    spans: [[Bitboard; 3]; 2],
}

impl Case {
    /// An `index` that is negative counts as the first, and one that is too large as the last.
    fn of(index: impl TryInto<usize>, count: usize) -> Self {
        let index = index.try_into().unwrap_or(0).min(count - 1);
        Self { index, count }
    }

    /// The case for each combination of the two.
    fn and(self, index: impl TryInto<usize>, count: usize) -> Self {
        Self {
            index: self.index * count + Self::of(index, count).index,
            count: self.count * count,
        }
    }
}

impl<'a> View<'a> {
    pub fn new(game: &'a Game) -> Self {
        let position = game.position();
        let (us, occupied) = (position.turn(), position.occupied());
        let mirror = if position.king(us).file() < 4 { 7 } else { 0 };
        let mut view = Self {
            game,
            position,
            flip: Square::new(mirror, us.rank(0)).index(),
            pieces: array::from_fn(|index| piece(position, us, Square::from_index(index))),
            reach: [[Bitboard::EMPTY; SQUARES]; 2],
            reached_by: [[Bitboard::EMPTY; SQUARES]; 2],
            spans: [us, !us].map(|color| {
                let pawns = position.pieces(color, Role::Pawn);
                let ahead = pawns.ahead(color);
                [ahead, pawns.ahead(!color), ahead.sideways()]
            }),
        };
        for from in occupied {
            let piece = view.piece(from);
            let color = if piece < ROLES { us } else { !us };
            let past = |blockers| attacks::piece(color, Role::ALL[piece % ROLES], from, blockers);
            let direct = past(occupied);
            let hidden = past(occupied & !direct) & !direct & occupied;
            for (kind, targets) in [direct, hidden].into_iter().enumerate() {
                view.reach[kind][from.index()] = targets;
                for target in targets {
                    view.reached_by[kind][target.index()] |= from.bit();
                }
            }
        }
        view
    }

    /// Below [`PIECES`].
    pub fn piece(&self, square: Square) -> usize {
        self.pieces[square.index()]
    }

    /// The square's number in this view.
    pub fn place(&self, square: Square) -> usize {
        square.index() ^ self.flip
    }

    fn offset(&self, from: Square, to: Square) -> usize {
        let (from, to) = (self.place(from), self.place(to));
        (7 + to / 8 - from / 8) * 15 + 7 + to % 8 - from % 8
    }

    /// The role of the cheapest of `color` that attacks `square`, or [`ROLES`].
    fn cheapest_attacker(&self, color: Color, square: Square) -> usize {
        let attackers = self.reached_by[0][square.index()] & self.position.side(color);
        let roles = attackers.into_iter().map(|from| self.piece(from) % ROLES);
        roles.min().unwrap_or(ROLES)
    }

    /// Whether the square is empty, the mover's or the opponent's.
    fn owner(&self, square: Square) -> usize {
        self.piece(square) / ROLES
    }

    /// The facts about the whole position.
    pub fn of_position(&self) -> [Case; 4] {
        let (position, us) = (self.position, self.position.turn());
        let officers = [us, !us].map(|color| position.non_pawn_material(color));
        let pawns = [us, !us].map(|color| position.pieces(color, Role::Pawn).count());
        let lead = (officers[0] - officers[1] + 50).div_euclid(100) + pawns[0] - pawns[1];
        [
            Case::of(officers[0] / 300, 12).and(officers[1] / 300, 12),
            Case::of(lead + 8, 17).and(position.in_check(), 2),
            Case::of(position.halfmove_clock() / 2, 16),
            Case::of(us as usize, 2).and(self.flip % 2, 2),
        ]
    }

    /// The facts about one square.
    pub fn of_square(&self, square: Square) -> [Case; 5 + HISTORY] {
        let (position, us) = (self.position, self.position.turn());
        let here = Case::of(self.piece(square), PIECES);
        let spans = self.spans.as_flattened().iter();
        let from_king = |color| {
            let offset = Case::of(self.offset(position.king(color), square), OFFSETS);
            offset.and(self.owner(square), 3)
        };
        let change = |ago: usize| {
            let [after, before] = [ago, ago + 1].map(|ago| self.game.before(ago));
            let pieces = before
                .zip(after)
                .map(|(before, after)| [before, after].map(|position| piece(position, us, square)));
            let [before, after] = pieces.filter(|it| it[0] != it[1]).unwrap_or_default();
            Case::of(before, PIECES).and(after, PIECES)
        };
        let may_castle = position.castling_rooks().contains(square);
        let present = [
            here.and(self.place(square), SQUARES),
            here.and(self.cheapest_attacker(us, square), ROLES + 1)
                .and(self.cheapest_attacker(!us, square), ROLES + 1)
                .and(may_castle, 2),
            spans.fold(here, |case, span| case.and(span.contains(square), 2)),
            from_king(us),
            from_king(!us),
        ];
        array::from_fn(|fact| {
            present
                .get(fact)
                .copied()
                .unwrap_or_else(|| change(fact - 5))
        })
    }

    /// The facts about a legal move.
    pub fn of_move(&self, mv: Move) -> [Case; 7] {
        let (position, from, to) = (self.position, mv.from(), mv.to());
        let next = position.play(mv);
        let mover = Case::of(self.piece(from), ROLES);
        let role = |role: Option<Role>| role.map_or(ROLES, |role| role as usize);
        let gain = GAINS.partition_point(|&gain| position.gains_at_least(mv, gain));
        let earlier = (1..=HISTORY).find(|&ago| {
            (self.game.before(ago)).is_some_and(|earlier| earlier.key() == next.key())
        });
        let answers = next.in_check().then(|| next.legal_moves().len());
        let enemy_king = position.king(!position.turn());
        [
            mover.and(self.place(from), SQUARES),
            mover.and(self.place(to), SQUARES),
            mover.and(self.offset(from, to), OFFSETS),
            mover.and(self.offset(enemy_king, to), OFFSETS),
            (mover.and(role(position.victim(mv)), ROLES + 1)).and(gain, GAINS.len() + 1),
            (mover.and(answers.unwrap_or(usize::MAX), 6)).and(gain, GAINS.len() + 1),
            Case::of(role(mv.promotion()), ROLES + 1)
                .and(self.owner(to), 3)
                .and(earlier.is_some(), 2),
        ]
    }

    /// The squares that bear on `square`, each with the kind of its link: those that attack it or that
    /// it attacks, also through one piece, and the pieces next to it.
    pub fn links(&self, square: Square, mut found: impl FnMut(usize, Square)) {
        let mut link = |kind: usize, attacker: Square, target: Square, other: Square| {
            found(
                (kind * 3 + self.owner(target)) * PIECES + self.piece(attacker),
                other,
            );
        };
        for kind in 0..2 {
            for from in self.reached_by[kind][square.index()] {
                link(kind, from, square, from);
            }
            for to in self.reach[kind][square.index()] {
                link(2 + kind, square, to, to);
            }
        }
        for next in attacks::king(square) & self.position.occupied() {
            let (from, to) = (self.place(square), self.place(next));
            let step = (1 + to / 8 - from / 8) * 3 + 1 + to % 8 - from % 8;
            let direction = step - usize::from(step > 4);
            found((4 * 3 + direction) * PIECES + self.piece(next), next);
        }
    }
}

fn piece(position: &Position, us: Color, square: Square) -> usize {
    position.role_at(square).map_or(PIECES - 1, |role| {
        role as usize + ROLES * usize::from(!position.side(us).contains(square))
    })
}
