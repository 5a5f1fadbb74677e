//! Legal move generation. Checks and pins narrow each piece's targets, so no move is tried out.

use super::{
    Bitboard, Color, Move, MoveList, Position, Role, Square, attacks, castling, moves::Kind,
};

/// The moves to generate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    All,
    /// Captures and promotions.
    Noisy,
    Quiet,
}

/// Receives generated moves. They come as sets of targets, so that perft can count them without
/// iterating.
pub(crate) trait Sink {
    fn push(&mut self, mv: Move);

    /// The plain moves of one piece.
    fn push_plain(&mut self, from: Square, targets: Bitboard) {
        for to in targets {
            self.push(Move::new(from, to, Kind::Plain));
        }
    }

    /// The plain moves of pawns that each go `stride` squares up the numbering.
    fn push_pawns(&mut self, targets: Bitboard, stride: isize) {
        for to in targets {
            self.push(Move::new(origin(to, stride), to, Kind::Plain));
        }
    }
}

impl<F: FnMut(Move)> Sink for F {
    fn push(&mut self, mv: Move) {
        self(mv);
    }
}

impl Position {
    /// Every legal move.
    pub fn legal_moves(&self) -> MoveList {
        self.list(Wanted::All)
    }

    /// Whether a move that may be from any position is legal in this one.
    pub fn is_legal(&self, mv: Move) -> bool {
        let mut is_found = false;
        let generator = Generator::new(self, Wanted::All, mv.from().bit());
        generator.generate(&mut |legal| is_found |= legal == mv);
        is_found
    }

    #[inline]
    pub(crate) fn generate(&self, wanted: Wanted, sink: &mut impl Sink) {
        Generator::new(self, wanted, Bitboard::FULL).generate(sink);
    }

    pub(crate) fn list(&self, wanted: Wanted) -> MoveList {
        let mut moves = MoveList::new();
        self.generate(wanted, &mut |mv| moves.push(mv));
        moves
    }
}

struct Generator<'a> {
    position: &'a Position,
    wanted: Wanted,
    /// The pieces whose moves are wanted.
    movers: Bitboard,
    king: Square,
    /// Where a piece other than the king must land to deal with any check.
    check_mask: Bitboard,
    pinned: Bitboard,
    pinners: Bitboard,
}

impl<'a> Generator<'a> {
    #[inline]
    fn new(position: &'a Position, wanted: Wanted, from: Bitboard) -> Self {
        let king = position.king(position.turn());
        let check_mask = match position.checkers() {
            Bitboard::EMPTY => Bitboard::FULL,
            checkers if checkers.has_several() => Bitboard::EMPTY,
            checker => checker | attacks::between(king, checker.lowest()),
        };
        let (mut pinned, mut pinners) = (Bitboard::EMPTY, Bitboard::EMPTY);
        let enemies = position.side(!position.turn());
        for slider in position.sliders_reaching(king, enemies) & enemies {
            let blockers = attacks::between(king, slider) & position.occupied();
            if !blockers.has_several() {
                pinned |= blockers;
                pinners |= slider.bit();
            }
        }
        let movers = from & position.side(position.turn());
        Self {
            position,
            wanted,
            movers,
            king,
            check_mask,
            pinned,
            pinners,
        }
    }

    #[inline]
    fn generate(&self, sink: &mut impl Sink) {
        let us = self.position.turn();
        let targets = match self.wanted {
            Wanted::All => !self.position.side(us),
            Wanted::Noisy => self.position.side(!us),
            Wanted::Quiet => !self.position.occupied(),
        };
        let pawns = self.movers & self.position.all(Role::Pawn);
        self.pawn_moves(pawns & !self.pinned, self.check_mask, sink);
        for from in pawns & self.pinned {
            self.pawn_moves(from.bit(), self.safe_targets(from), sink);
        }
        self.en_passant(sink);
        self.officer_moves(targets, sink);
        if self.movers.contains(self.king) {
            self.king_moves(targets, sink);
        }
    }

    /// Where the piece on `from` can go without leaving its king in check.
    fn safe_targets(&self, from: Square) -> Bitboard {
        if !self.pinned.contains(from) {
            return self.check_mask;
        }
        let mut lines = self
            .pinners
            .into_iter()
            .map(|pinner| attacks::between(self.king, pinner) | pinner.bit());
        self.check_mask & lines.find(|line| line.contains(from)).unwrap_or_default()
    }

    #[inline]
    fn pawn_moves(&self, pawns: Bitboard, safe: Bitboard, sink: &mut impl Sink) {
        let us = self.position.turn();
        let up: isize = if us == Color::White { 8 } else { -8 };
        let (empty, last_rank) = (!self.position.occupied(), Bitboard::rank(us.rank(7)));
        let (ahead, victims) = (pawns.forward(us), self.position.side(!us) & safe);
        let steps = ahead & empty;
        if self.wanted != Wanted::Noisy {
            sink.push_pawns(steps & safe & !last_rank, up);
            sink.push_pawns(
                steps.forward(us) & empty & safe & Bitboard::rank(us.rank(3)),
                2 * up,
            );
        }
        if self.wanted == Wanted::Quiet {
            return;
        }
        let (left, right) = (ahead.left() & victims, ahead.right() & victims);
        sink.push_pawns(left & !last_rank, up - 1);
        sink.push_pawns(right & !last_rank, up + 1);
        if ahead.intersects(last_rank) {
            for (targets, stride) in [(steps & safe, up), (left, up - 1), (right, up + 1)] {
                for to in targets & last_rank {
                    for role in Role::OFFICERS {
                        sink.push(Move::new(origin(to, stride), to, Kind::Promotion(role)));
                    }
                }
            }
        }
    }

    fn en_passant(&self, sink: &mut impl Sink) {
        if let Some(target) = self
            .position
            .en_passant()
            .filter(|_| self.wanted != Wanted::Quiet)
        {
            let capturers = self.position.en_passant_capturers(target);
            for from in capturers.filter(|&from| self.movers.contains(from)) {
                sink.push(Move::new(from, target, Kind::EnPassant));
            }
        }
    }

    #[inline]
    fn officer_moves(&self, targets: Bitboard, sink: &mut impl Sink) {
        let (occupied, queens) = (self.position.occupied(), self.position.all(Role::Queen));
        for from in self.movers & self.position.all(Role::Knight) & !self.pinned {
            sink.push_plain(from, attacks::knight(from) & targets & self.check_mask);
        }
        for from in self.movers & (self.position.all(Role::Bishop) | queens) {
            sink.push_plain(
                from,
                attacks::bishop(from, occupied) & targets & self.safe_targets(from),
            );
        }
        for from in self.movers & (self.position.all(Role::Rook) | queens) {
            sink.push_plain(
                from,
                attacks::rook(from, occupied) & targets & self.safe_targets(from),
            );
        }
    }

    #[inline]
    fn king_moves(&self, targets: Bitboard, sink: &mut impl Sink) {
        // The king is removed from the board, or it would block a slider's ray to the square behind
        // it.
        let others = self.position.occupied() ^ self.king.bit();
        for to in attacks::king(self.king) & targets {
            if self.position.enemy_attackers(to, others).is_empty() {
                sink.push(Move::new(self.king, to, Kind::Plain));
            }
        }
        if self.wanted == Wanted::Noisy || self.position.in_check() {
            return;
        }
        for rook in self.position.castling_rooks() & self.position.side(self.position.turn()) {
            if can_castle(self.position, rook) {
                sink.push(Move::new(self.king, rook, Kind::Castle));
            }
        }
    }
}

fn origin(to: Square, stride: isize) -> Square {
    Square::from_index(to.index().wrapping_add_signed(-stride))
}

/// Whether the side to move, which is not in check and has the right, can castle with `rook`.
fn can_castle(position: &Position, rook: Square) -> bool {
    let king = position.king(position.turn());
    let [king_to, rook_to] = castling::destinations(king, rook);
    // The rook is removed too, since in Chess960 it may be all that blocks an attack on the king's
    // destination.
    let others = position.occupied() ^ king.bit() ^ rook.bit();
    let king_path = path(king, king_to);
    !others.intersects(king_path | path(rook, rook_to))
        && king_path
            .into_iter()
            .all(|square| position.enemy_attackers(square, others).is_empty())
}

fn path(from: Square, to: Square) -> Bitboard {
    attacks::between(from, to) | to.bit()
}
