//! Checking a move without generating any others, which replaying games spends most of its time on.

use shakmaty::{Bitboard, Chess, Move, Position, Rank, Role, attacks, uci::UciMove};

/// What [`UciMove::to_move`] gives.
pub(crate) fn legal_move(uci: UciMove, position: &Chess) -> Option<Move> {
    plain_move(uci, position).or_else(|| uci.to_move(position).ok())
}

/// Whether the side to move has any. A step of the king usually shows that.
pub(crate) fn has_legal_move(position: &Chess) -> bool {
    let king_can_step = |from| {
        let mut steps = (attacks::king_attacks(from) & !position.us()).into_iter();
        steps.any(|to| {
            plain_move(
                UciMove::Normal {
                    from,
                    to,
                    promotion: None,
                },
                position,
            )
            .is_some()
        })
    };
    position
        .board()
        .king_of(position.turn())
        .is_some_and(king_can_step)
        || !position.legal_moves().is_empty()
}

/// The move if it is legal, and is no castling, promotion or capture en passant.
fn plain_move(uci: UciMove, position: &Chess) -> Option<Move> {
    let UciMove::Normal {
        from,
        to,
        promotion: None,
    } = uci
    else {
        return None;
    };
    let (board, turn) = (position.board(), position.turn());
    let role = board
        .role_at(from)
        .filter(|_| position.us().contains(from))?;
    let mut targets = attacks::attacks(from, role.of(turn), board.occupied()) & !position.us();
    if role == Role::Pawn {
        targets =
            (targets & position.them() | pawn_pushes(from.into(), position)) & !Bitboard::BACKRANKS;
    }
    let king = if role == Role::King {
        to
    } else {
        board.king_of(turn)?
    };
    let checkers = board.attacks_to(king, !turn, board.occupied().without(from).with(to));
    (targets.contains(to) && checkers.without(to).is_empty()).then(|| Move::Normal {
        role,
        from,
        capture: board.role_at(to),
        to,
        promotion: None,
    })
}

/// Where a pawn of the side to move can go without capturing.
pub(crate) fn pawn_pushes(pawn: Bitboard, position: &Chess) -> Bitboard {
    let turn = position.turn();
    let step = |from: Bitboard| from.shift(turn.fold_wb(8, -8)) & !position.board().occupied();
    step(pawn) | step(step(pawn)) & turn.relative_rank(Rank::Fourth)
}

#[cfg(test)]
mod tests {
    use shakmaty::Square;

    use super::*;

    #[test]
    fn of_all_pairs_of_squares_it_takes_just_the_plain_moves_that_shakmaty_does() {
        let (mut rng, mut position, mut checks) = (fastrand::Rng::with_seed(1), Chess::new(), 0);
        for _ in 0..3000 {
            let legal = position.legal_moves();
            let is_plain = |mv: &Move| {
                matches!(
                    mv,
                    Move::Normal {
                        promotion: None,
                        ..
                    }
                )
            };
            let mut expected: Vec<_> = legal.iter().copied().filter(is_plain).collect();
            expected.sort_by_key(|mv| (mv.from(), mv.to()));
            let all = Square::ALL.into_iter().flat_map(|from| {
                Square::ALL.map(|to| UciMove::Normal {
                    from,
                    to,
                    promotion: None,
                })
            });
            let found: Vec<_> = all.filter_map(|uci| plain_move(uci, &position)).collect();
            assert_eq!(found, expected, "{position:?}");
            assert_eq!(has_legal_move(&position), !legal.is_empty());
            checks += u32::from(position.is_check());
            match rng
                .choice(legal)
                .filter(|_| position.fullmoves().get() < 100)
            {
                Some(mv) => position.play_unchecked(mv),
                None => position = Chess::new(),
            }
        }
        assert!(checks > 100, "{checks}");
    }
}
