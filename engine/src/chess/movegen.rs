//! Legal move generation. Checks and pins narrow each piece's targets, so no move is tried out.

use super::{Bitboard, Move, MoveList, Position, Role, Square, attacks, castling, moves::Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    All,
    Noisy,
}

impl Position {
    /// Every legal move.
    pub fn legal_moves(&self) -> MoveList {
        Generator::new(self, Wanted::All).generate()
    }

    /// The legal captures and promotions.
    pub fn noisy_moves(&self) -> MoveList {
        Generator::new(self, Wanted::Noisy).generate()
    }
}

struct Generator<'a> {
    position: &'a Position,
    wanted: Wanted,
    king: Square,
    /// Where a piece other than the king must land to deal with any check.
    answers: Bitboard,
    pinned: Bitboard,
    pinners: Bitboard,
}

impl<'a> Generator<'a> {
    fn new(position: &'a Position, wanted: Wanted) -> Self {
        let king = position.king(position.turn());
        let answers = match position.checkers() {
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
        Self {
            position,
            wanted,
            king,
            answers,
            pinned,
            pinners,
        }
    }

    fn generate(&self) -> MoveList {
        let us = self.position.turn();
        let targets = match self.wanted {
            Wanted::All => !self.position.side(us),
            Wanted::Noisy => self.position.side(!us),
        };
        let mut moves = MoveList::new();
        self.pawn_moves(&mut moves);
        self.en_passant(&mut moves);
        self.officer_moves(targets, &mut moves);
        self.king_steps(targets, &mut moves);
        if self.wanted == Wanted::All && !self.position.in_check() {
            self.castles(&mut moves);
        }
        moves
    }

    /// Where the piece on `from` can go without leaving its king in check.
    fn safe_targets(&self, from: Square) -> Bitboard {
        if !self.pinned.contains(from) {
            return self.answers;
        }
        let mut lines = self
            .pinners
            .into_iter()
            .map(|pinner| attacks::between(self.king, pinner) | pinner.bit());
        self.answers & lines.find(|line| line.contains(from)).unwrap_or_default()
    }

    fn pawn_moves(&self, moves: &mut MoveList) {
        let us = self.position.turn();
        let empty = !self.position.occupied();
        let last_rank = Bitboard::rank(us.rank(7));
        for from in self.position.pieces(us, Role::Pawn) {
            let step = from.bit().forward(us) & empty;
            let pushes = match self.wanted {
                Wanted::All => step | step.forward(us) & empty & Bitboard::rank(us.rank(3)),
                Wanted::Noisy => step & last_rank,
            };
            let captures = attacks::pawns(us, from.bit()) & self.position.side(!us);
            let targets = (pushes | captures) & self.safe_targets(from);
            moves.push_plain(from, targets & !last_rank);
            for to in targets & last_rank {
                for role in Role::OFFICERS {
                    moves.push(Move::new(from, to, Kind::Promotion(role)));
                }
            }
        }
    }

    fn en_passant(&self, moves: &mut MoveList) {
        if let Some(target) = self.position.en_passant() {
            for from in self.position.en_passant_capturers(target) {
                moves.push(Move::new(from, target, Kind::EnPassant));
            }
        }
    }

    fn officer_moves(&self, targets: Bitboard, moves: &mut MoveList) {
        let us = self.position.turn();
        for role in Role::OFFICERS {
            for from in self.position.pieces(us, role) {
                let reach = attacks::piece(us, role, from, self.position.occupied());
                moves.push_plain(from, reach & targets & self.safe_targets(from));
            }
        }
    }

    fn king_steps(&self, targets: Bitboard, moves: &mut MoveList) {
        // The king cannot hide behind itself from a slider.
        let others = self.position.occupied() ^ self.king.bit();
        for to in attacks::king(self.king) & targets {
            if self.position.enemy_attackers(to, others).is_empty() {
                moves.push(Move::new(self.king, to, Kind::Plain));
            }
        }
    }

    fn castles(&self, moves: &mut MoveList) {
        for rook in self.position.castling_rooks() & self.position.side(self.position.turn()) {
            if castling::is_possible(self.position, rook) {
                moves.push(Move::new(self.king, rook, Kind::Castle));
            }
        }
    }
}
