//! Checks an engine's principal variations. Fishtest knows each flaw by its wording.

use elomill_arena::plies_to_mate;
use shakmaty::{Move, Position, uci::UciMove};

use crate::board::{Board, End};
use crate::info::Info;

/// The flaws in the `scored` lines of a search that chose `best`, each with its line. The board is
/// left as it was.
pub fn flaws<'a>(
    board: &mut Board,
    scored: &[Info<'a>],
    best: Option<(Move, UciMove)>,
    checks_mates: bool,
) -> Vec<(String, &'a str)> {
    let mut walk = Walk {
        root: board.plies(),
        board,
        played: Vec::with_capacity(64),
    };
    let check = |info: &Info<'a>| Some((walk.check(*info, checks_mates).err()?, info.line));
    let mut flaws: Vec<_> = scored.iter().filter_map(check).collect();
    walk.go_back_to(0);

    if let Some((best, text)) = best
        && let Some(last) = scored.iter().rfind(|info| info.is_first_variation())
        && let Some(first) = last.pv().next()
        && first != text
        && first.to_move(board.position()).ok() != Some(best)
        && !last.is_bound()
    {
        flaws.push((
            format!("Bestmove does not match beginning of last PV - move {text}"),
            last.line,
        ));
    }
    flaws
}

/// A variation on the board. The next mostly begins alike, and that part is not checked again.
struct Walk<'a> {
    board: &'a mut Board,
    root: usize,
    played: Vec<UciMove>,
}

impl Walk<'_> {
    fn check(&mut self, info: Info, checks_mates: bool) -> Result<(), String> {
        let mut plies = 0;
        for uci in info.pv() {
            if self.played.get(plies) != Some(&uci) {
                self.go_back_to(plies);
                self.play(uci)
                    .map_err(|flaw| format!("{flaw} - move {uci}"))?;
            }
            plies += 1;
        }
        let Some(moves) = (checks_mates && plies > 0).then(|| info.mate()).flatten() else {
            return Ok(());
        };
        Err(match (plies as u64).cmp(&plies_to_mate(moves)) {
            std::cmp::Ordering::Less => "Incomplete mating PV -",
            std::cmp::Ordering::Greater => "Too long mating PV -",
            _ if self.board.after(self.root + plies).is_checkmate() => return Ok(()),
            std::cmp::Ordering::Equal => "Mating PV does not end with checkmate -",
        }
        .into())
    }

    fn play(&mut self, uci: UciMove) -> Result<(), &'static str> {
        let mv = uci.to_move(self.board.position());
        let end = if mv.is_ok() {
            self.board.draw_with_moves_left()
        } else {
            self.board.end()
        };
        let mv = match end {
            Some(End::Checkmate) => Err("PV continues after checkmate"),
            Some(End::Stalemate) => Err("PV continues after stalemate"),
            Some(End::FiftyMoves) => Err("PV continues after fifty-move rule"),
            Some(End::Repetition) => Err("PV continues after threefold repetition"),
            Some(End::Material) | None => mv.map_err(|_| "Illegal PV move"),
        }?;
        self.board.play(mv);
        self.played.push(uci);
        Ok(())
    }

    fn go_back_to(&mut self, plies: usize) {
        self.played.truncate(plies);
        self.board.go_back_to(self.root + plies);
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Chess;

    use super::*;
    use crate::info::scored;

    #[test]
    fn each_flaw_is_named_and_sound_lines_pass() {
        let shuffle = "g1f3 g8f6 f3g1 f6g8";
        let repeating = format!("cp 0 pv {shuffle} {shuffle} e2e4");
        let cases = [
            ("mate -2 pv f2f3 e7e5 g2g4 d8h4", None),
            (
                "mate -1 pv f2f3 e7e5",
                Some("Mating PV does not end with checkmate -"),
            ),
            (
                "mate 2 pv f2f3 e7e5 g2g4 d8h4",
                Some("Too long mating PV -"),
            ),
            ("mate 2 pv f2f3", Some("Incomplete mating PV -")),
            ("mate 2 lowerbound pv f2f3", None),
            (
                "cp 1 pv f2f3 e7e5 g2g4 d8h4 a2a3",
                Some("PV continues after checkmate - move a2a3"),
            ),
            ("cp 1 pv f2f3 f3f4", Some("Illegal PV move - move f3f4")),
            (
                &repeating,
                Some("PV continues after threefold repetition - move e2e4"),
            ),
            ("cp 1 pv e2e4 0000 nodes 5", None),
        ];
        let output = cases
            .map(|(rest, _)| format!("info score {rest}"))
            .join("\n");
        let mut board = Board::new(Chess::new());
        let found = flaws(&mut board, &scored(&output).collect::<Vec<_>>(), None, true);
        let found: Vec<_> = found.iter().map(|(flaw, _)| flaw.as_str()).collect();
        assert_eq!(
            found,
            cases
                .map(|(_, flaw)| flaw)
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
        );
        assert_eq!(board.plies(), 0);
    }
}
