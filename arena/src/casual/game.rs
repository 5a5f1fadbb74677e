//! The moves of a casual game, as a person enters them.

use shakmaty::{Chess, Move};

use crate::book::read_move;
use crate::referee::GameState;
use crate::{Ending, Opening, Outcome, Referee, Rules, Variant};

/// A legal game that has no move after its end.
pub struct CasualGame {
    /// Its start and all its moves.
    pub line: Opening,
    /// As its start needs it.
    pub variant: Variant,
    /// How it has ended, if it has.
    pub conclusion: Option<(Ending, Outcome)>,
}

impl CasualGame {
    /// Plays `moves`, in any common notation, from `fen`, or from the usual start if that is blank. It
    /// is Chess960 if the castling rights need that.
    pub fn read(fen: &str, moves: &[String]) -> Result<Self, String> {
        let read = |variant| Opening::from_fen(fen.trim(), variant).map(|it| (it, variant));
        let (start, variant) = match fen.trim() {
            "" => (Chess::default().into(), Variant::Standard),
            _ => (read(Variant::Standard).or_else(|_| read(Variant::Chess960)))
                .map_err(|problem| format!("{:?} {}", problem.token, problem.message))?,
        };
        let rules = Rules {
            variant,
            resign: None,
            draw: None,
            max_moves: None,
        };
        let referee = Referee::new(rules, None);
        let mut state = GameState::new(&referee, &start);
        let moves = moves.iter().map(|word| {
            if state.conclusion().is_some() {
                return Err("the game is over".to_owned());
            }
            let mv = typed_move(word, state.position())?;
            state.play(mv, None);
            Ok(mv)
        });
        let line = Opening::new(start.start().clone(), moves.collect::<Result<_, _>>()?);
        let line = line.map_err(|error| error.to_string())?;
        Ok(Self {
            line,
            variant,
            conclusion: state.conclusion(),
        })
    }
}

/// People also type a move's number, spaces, and letters in the wrong case. `bxc3` is a pawn's move
/// if there is one, and else a bishop's.
fn typed_move(text: &str, position: &Chess) -> Result<Move, String> {
    let word: String = text.split_whitespace().collect();
    let after_number = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = after_number
        .strip_prefix(['.', '…'])
        .map_or(&*word, |it| it.trim_start_matches('.'));
    let lower = word.to_ascii_lowercase();
    let mut capitalized = lower.clone();
    if let Some(first) = capitalized.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    let read = |word: &str| read_move(word, position);
    let outcome = read(word).or_else(|error| {
        // The reading that is nearest to a move gives the clearest error.
        (read(&lower).or_else(|_| read(&capitalized))).map_err(|other| error.max(other))
    });
    let text = format!("{text:.40}");
    outcome.map_err(|error| match read(&format!("{lower}Q")) {
        Ok(_) => format!("{text:?} needs the piece that the pawn becomes: add Q, R, B or N"),
        Err(_) => format!("{text:?} {error}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game(fen: &str, moves: &str) -> Result<CasualGame, String> {
        CasualGame::read(fen, &moves.split(',').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn typed_moves_read_like_clean_ones() {
        let clean = game("", "e4,e5,Nf3,Nc6,Bb5,a6,Bxc6,bxc6,O-O").unwrap();
        let typed = game("", "1. E4,1... e7-e5,nf3,NC6, f1 b5 ,a6!?,bxc6,bxc6,0-0").unwrap();
        assert_eq!(typed.line, clean.line);
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (fen, moves, cause) in [
            ("", "nf6", "\"nf6\" is not a legal move"),
            ("", "d4,d5,Nf3,Nf6,nd2", "more than one move"),
            ("8/P7/8/8/8/8/8/K6k w - -", "a8", "needs the piece"),
            ("", "é", "is not a move"),
            ("", "f3,e5,g4,Qh4,a3", "the game is over"),
            ("", "Nf3,Nf6,Ng1,Ng8,Nf3,Nf6,Ng1,Ng8,e4", "the game is over"),
            ("8/8/8/8/8/8/8/K6R w - -", "Kb1", "a king is missing"),
        ] {
            let error = game(fen, moves).err().unwrap();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn the_castling_rights_decide_the_variant() {
        let game = game("rk5r/8/8/8/8/8/8/RK5R w HAha -", "O-O").unwrap();
        assert_eq!(game.variant, Variant::Chess960);
    }
}
