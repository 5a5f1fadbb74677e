//! A position, and how a move changes it.

use super::{Bitboard, Color, Move, Role, Square, attacks, castling, moves::Kind, zobrist};

/// A valid position. Playing a move makes a new one, so nothing is ever taken back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    by_color: [Bitboard; Color::ALL.len()],
    by_role: [Bitboard; Role::ALL.len()],
    roles: [Option<Role>; Square::COUNT],
    turn: Color,
    /// The rooks that may still castle.
    castling_rooks: Bitboard,
    /// Set only if the capture is legal, so that positions which count as repeated share a key.
    en_passant: Option<Square>,
    halfmove_clock: u16,
    checkers: Bitboard,
    key: u64,
}

impl Position {
    /// The side to move.
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The Zobrist hash of all that matters for repetition.
    pub fn key(&self) -> u64 {
        self.key
    }

    /// The key after `mv`, for prefetching. It is wrong for special moves and for those that change
    /// a right to castle or to capture en passant.
    pub(crate) fn likely_key_after(&self, mv: Move) -> u64 {
        let piece = |color, role: Option<Role>, square| {
            role.map_or(0, |role| zobrist::piece(color, role, square))
        };
        let (us, mover) = (self.turn, self.role_at(mv.from()));
        let path = piece(us, mover, mv.from()) ^ piece(us, mover, mv.to());
        self.key ^ zobrist::BLACK_TO_MOVE ^ path ^ piece(!us, self.role_at(mv.to()), mv.to())
    }

    /// Plies since the last capture or pawn move.
    pub fn halfmove_clock(&self) -> u16 {
        self.halfmove_clock
    }

    /// Whether the side to move is in check.
    pub fn in_check(&self) -> bool {
        !self.checkers.is_empty()
    }

    pub(crate) fn occupied(&self) -> Bitboard {
        self.side(Color::White) | self.side(Color::Black)
    }

    pub(crate) fn side(&self, color: Color) -> Bitboard {
        self.by_color[color as usize]
    }

    pub(crate) fn all(&self, role: Role) -> Bitboard {
        self.by_role[role as usize]
    }

    pub(crate) fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.side(color) & self.all(role)
    }

    /// The pieces of `color` that are neither pawn nor king.
    pub(crate) fn officers(&self, color: Color) -> Bitboard {
        self.side(color) & !(self.all(Role::Pawn) | self.all(Role::King))
    }

    /// What those pieces are worth.
    pub(crate) fn non_pawn_material(&self, color: Color) -> i32 {
        let worth = |role: Role| role.worth() * self.pieces(color, role).count();
        Role::OFFICERS.into_iter().map(worth).sum()
    }

    /// The squares that do not hold the same in both positions.
    #[inline]
    pub(crate) fn differences(&self, other: &Self) -> Bitboard {
        let colors = self.by_color.iter().zip(other.by_color);
        let roles = self.by_role.iter().zip(other.by_role);
        colors
            .chain(roles)
            .fold(Bitboard::EMPTY, |all, (&ours, theirs)| {
                all | (ours ^ theirs)
            })
    }

    pub(crate) fn king(&self, color: Color) -> Square {
        self.pieces(color, Role::King).lowest()
    }

    pub(crate) fn role_at(&self, square: Square) -> Option<Role> {
        self.roles[square.index()]
    }

    /// The piece that `mv` takes.
    pub(crate) fn victim(&self, mv: Move) -> Option<Role> {
        match mv.kind() {
            Kind::Castle => None,
            Kind::EnPassant => Some(Role::Pawn),
            Kind::Plain | Kind::Promotion(_) => self.role_at(mv.to()),
        }
    }

    /// Whether `mv` neither captures nor promotes.
    pub(crate) fn is_quiet(&self, mv: Move) -> bool {
        self.victim(mv).is_none() && mv.promotion().is_none()
    }

    pub(super) fn checkers(&self) -> Bitboard {
        self.checkers
    }

    pub(crate) fn castling_rooks(&self) -> Bitboard {
        self.castling_rooks
    }

    pub(super) fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// The idle side's pieces that would attack `target` if just `occupied` were on the board.
    pub(crate) fn enemy_attackers(&self, target: Square, occupied: Bitboard) -> Bitboard {
        let attackers = attacks::pawns(self.turn, target.bit()) & self.all(Role::Pawn)
            | attacks::knight(target) & self.all(Role::Knight)
            | attacks::king(target) & self.all(Role::King)
            | self.sliders_reaching(target, occupied);
        attackers & self.side(!self.turn) & occupied
    }

    /// The bishops, rooks and queens of both sides that reach `target` past `occupied`.
    pub(super) fn sliders_reaching(&self, target: Square, occupied: Bitboard) -> Bitboard {
        let queens = self.all(Role::Queen);
        attacks::bishop(target, occupied) & (self.all(Role::Bishop) | queens)
            | attacks::rook(target, occupied) & (self.all(Role::Rook) | queens)
    }

    /// The pawns that can legally capture en passant on `target`.
    pub(super) fn en_passant_capturers(&self, target: Square) -> impl Iterator<Item = Square> {
        let pawns = attacks::pawns(!self.turn, target.bit()) & self.pieces(self.turn, Role::Pawn);
        pawns.into_iter().filter(move |from| {
            let changed = from.bit() | target.bit() | target.behind(self.turn).bit();
            self.enemy_attackers(self.king(self.turn), self.occupied() ^ changed)
                .is_empty()
        })
    }
}

/// The methods that change a position. Each keeps the key up to date.
impl Position {
    /// The position after `mv`, which must be legal here.
    #[must_use]
    pub fn play(&self, mv: Move) -> Self {
        let mut next = self.clone();
        next.make(mv);
        next
    }

    pub(super) fn make(&mut self, mv: Move) {
        let (us, from, to) = (self.turn, mv.from(), mv.to());
        let mover = self.lift(us, from);
        let resets_clock = mover == Role::Pawn || self.victim(mv).is_some();
        self.halfmove_clock = if resets_clock {
            0
        } else {
            self.halfmove_clock.saturating_add(1)
        };
        self.land(mv, mover);

        let left = if mover == Role::King {
            Bitboard::rank(us.rank(0))
        } else {
            from.bit()
        };
        self.revoke_castling(left | to.bit());
        self.pass_turn();
        if mover == Role::Pawn && from.rank().abs_diff(to.rank()) == 2 {
            self.set_en_passant(to.behind(us));
        }
    }

    /// Plays a null move, which counts towards the fifty-move rule as a quiet move does.
    pub(super) fn make_null(&mut self) {
        self.halfmove_clock = self.halfmove_clock.saturating_add(1);
        self.pass_turn();
    }

    /// An empty board with White to move. It is no valid position until it has been filled.
    pub(crate) fn empty(halfmove_clock: u16) -> Self {
        Self {
            by_color: Default::default(),
            by_role: Default::default(),
            roles: [None; Square::COUNT],
            turn: Color::White,
            castling_rooks: Bitboard::EMPTY,
            en_passant: None,
            halfmove_clock,
            checkers: Bitboard::EMPTY,
            key: 0,
        }
    }

    pub(super) fn put(&mut self, color: Color, role: Role, square: Square) {
        self.toggle(color, role, square);
        self.roles[square.index()] = Some(role);
    }

    pub(super) fn pass_turn(&mut self) {
        if let Some(target) = self.en_passant.take() {
            self.key ^= zobrist::en_passant(target);
        }
        self.turn = !self.turn;
        self.key ^= zobrist::BLACK_TO_MOVE;
        self.checkers = self.enemy_attackers(self.king(self.turn), self.occupied());
    }

    pub(super) fn grant_castling(&mut self, rook: Square) {
        if !self.castling_rooks.contains(rook) {
            self.castling_rooks |= rook.bit();
            self.key ^= zobrist::castling(rook);
        }
    }

    /// Notes that a pawn has just skipped `target`, if that allows a capture.
    pub(super) fn set_en_passant(&mut self, target: Square) {
        if self.en_passant_capturers(target).next().is_some() {
            self.en_passant = Some(target);
            self.key ^= zobrist::en_passant(target);
        }
    }

    /// Sets down the lifted piece, and removes or moves whichever other takes part in `mv`.
    fn land(&mut self, mv: Move, mover: Role) {
        let (us, to) = (self.turn, mv.to());
        if mv.kind() == Kind::Castle {
            let [king_to, rook_to] = castling::destinations(mv.from(), to);
            self.lift(us, to);
            self.put(us, Role::King, king_to);
            self.put(us, Role::Rook, rook_to);
            return;
        }
        let taken = if mv.kind() == Kind::EnPassant {
            to.behind(us)
        } else {
            to
        };
        if self.role_at(taken).is_some() {
            self.lift(!us, taken);
        }
        self.put(us, mv.promotion().unwrap_or(mover), to);
    }

    fn lift(&mut self, color: Color, square: Square) -> Role {
        let role = self.roles[square.index()]
            .take()
            .expect("a legal move lifts only pieces");
        self.toggle(color, role, square);
        role
    }

    fn toggle(&mut self, color: Color, role: Role, square: Square) {
        self.by_color[color as usize] ^= square.bit();
        self.by_role[role as usize] ^= square.bit();
        self.key ^= zobrist::piece(color, role, square);
    }

    fn revoke_castling(&mut self, squares: Bitboard) {
        for rook in self.castling_rooks & squares {
            self.castling_rooks ^= rook.bit();
            self.key ^= zobrist::castling(rook);
        }
    }
}
