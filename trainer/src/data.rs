//! Reading positions: as bulletformat, as lines of `FEN | score | result`, or from games.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bulletformat::ChessBoard;
use elomill_arena::{decode_line, unpacked_text};
use elomill_engine::chess::{Position, pgn};
use elomill_engine::eval::nnue::MAX_PIECES;
use shakmaty::{CastlingMode, Chess, Position as _, fen::Fen};

use crate::system::note;

/// A piece's code is its role, plus this if it is not the mover's.
pub const OPPONENTS: u8 = 8;
/// Turns a square into the same one as the other side sees it.
pub const FLIP: u8 = 56;
const KING: u8 = 5;
const MAX_LINE_BYTES: u64 = 1000;
/// The text of a file of games is held in memory while it is read.
const MAX_TEXT_BYTES: u64 = 8 << 30;

type Positions = Box<dyn Iterator<Item = Result<ChessBoard>> + Send>;

/// As for `elomill export`, a name that ends in `.bin` or `.data` means bulletformat.
pub fn is_bulletformat(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    extension == "bin" || extension == "data"
}

/// The positions of a file, each from the side of its mover.
pub fn read(path: &Path) -> Result<Positions> {
    let name = path.display().to_string();
    let mut file = BufReader::new(File::open(path).with_context(|| format!("cannot read {name}"))?);
    let is_binary = is_bulletformat(path);
    let unit = if is_binary { "record" } else { "line" };
    let items = (1_u64..).map_while(move |number| {
        let item = match file.fill_buf().map(<[u8]>::is_empty) {
            Ok(true) => return None,
            Ok(false) if is_binary => record(&mut file).map(Some),
            Ok(false) => line(&mut file),
            Err(error) => Err(error.into()),
        };
        Some(item.with_context(|| format!("{name}, {unit} {number}")))
    });
    Ok(Box::new(items.filter_map(Result::transpose)))
}

/// The text of a PGN file, which may be compressed.
pub fn text_of_games(path: &Path) -> Result<String> {
    unpacked_text(path, MAX_TEXT_BYTES).with_context(|| format!("cannot read {}", path.display()))
}

pub fn warn_of(refused: &pgn::Refused, path: &Path) {
    if let Some(warning) = refused.warning() {
        note(format_args!("warning: {}: {warning}\n", path.display()));
    }
}

/// The positions in a file of games, each once, and with no score or result.
pub fn read_games(path: &Path) -> Result<Positions> {
    let (text, mut refused) = (text_of_games(path)?, pgn::Refused::default());
    let games = pgn::games(&text).zip(1..);
    let games = games.filter_map(|(game, number)| refused.filter(number, game.replay()));
    let (games, mut seen) = (games.collect::<Vec<_>>(), HashSet::new());
    warn_of(&refused, path);
    Ok(Box::new(games.into_iter().flat_map(move |game| {
        let mut position = game.start;
        let records = game.moves.iter().filter_map(|&mv| {
            position = position.play(mv);
            let record = format!("{position} | 0 | 0.5").parse::<ChessBoard>().ok();
            record.filter(|it| seen.insert((it.occ, it.pcs)))
        });
        records.map(Ok).collect::<Vec<_>>()
    })))
}

/// `score` and `result` are White's.
pub fn record_of(position: &Chess, score: i16, result: f32) -> Option<ChessBoard> {
    let (roles, colors) = position.board().clone().into_bitboards();
    let mut sets = colors.into_iter().chain(roles).map(u64::from);
    let sets = std::array::from_fn(|_| sets.next().unwrap_or_default());
    ChessBoard::from_raw(sets, position.turn().is_black().into(), score, result).ok()
}

fn record(file: &mut impl Read) -> Result<ChessBoard> {
    let (mut occ, mut pcs, mut rest) = ([0; 8], [0; 16], [0; 8]);
    for field in [&mut occ[..], &mut pcs, &mut rest] {
        file.read_exact(field).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => anyhow!("the file is cut off here"),
            _ => error.into(),
        })?;
    }
    let [low, high, result, ksq, opp_ksq, extra @ ..] = rest;
    let (occ, score) = (u64::from_le_bytes(occ), i16::from_le_bytes([low, high]));
    let board = ChessBoard {
        occ,
        pcs,
        score,
        result,
        ksq,
        opp_ksq,
        extra,
    };
    let has = |piece| board.into_iter().any(|it| it == piece);
    let is_sound = result <= 2
        && occ.count_ones() as usize <= MAX_PIECES
        && board
            .into_iter()
            .all(|(piece, _)| piece % OPPONENTS <= KING)
        && has((KING, ksq))
        && has((KING + OPPONENTS, opp_ksq ^ FLIP));
    ensure!(is_sound, "it is no position in bulletformat");
    Ok(board)
}

/// None for a blank line.
fn line(file: &mut impl BufRead) -> Result<Option<ChessBoard>> {
    let mut bytes = Vec::new();
    file.take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
    let text = decode_line(&bytes);
    let fields: Vec<_> = text.split('|').map(str::trim).collect();
    let [fen, score, result] = match fields[..] {
        [""] => return Ok(None),
        [fen, score, result] => [fen, score, result],
        _ => bail!(
            "expected `FEN | score | result` in UTF-8; bulletformat needs a name that ends in .bin, and games for `expand` one with .pgn"
        ),
    };
    // bulletformat's reader trusts its input, so it gets only what has been checked.
    let position: Position = fen.parse().context("bad FEN")?;
    let score: i16 = (score.parse().ok().filter(|&score| score != i16::MIN))
        .with_context(|| format!("the score {score:?} is no whole number of centipawns"))?;
    let result = match result.trim_matches(['[', ']']) {
        "1" | "1.0" | "1-0" => "1.0",
        "0.5" | "1/2" | "1/2-1/2" => "0.5",
        "0" | "0.0" | "0-1" => "0.0",
        _ => bail!("the result {result:?} is not 1.0, 0.5 or 0.0"),
    };
    let board = format!("{position} | {score} | {result}").parse();
    board.map(Some).map_err(|problem: String| anyhow!(problem))
}

/// The FEN of a record, with the mover as White and no rights to castle.
fn fen(board: ChessBoard) -> Option<String> {
    let mut squares = ['1'; 64];
    for (piece, square) in board {
        squares[usize::from(square)] = *b"PNBRQK??pnbrqk".get(usize::from(piece))? as char;
    }
    let ranks: Vec<String> = squares.rchunks(8).map(String::from_iter).collect();
    Some(format!("{} w - -", ranks.join("/")))
}

/// A record's position in the engine's type.
pub fn position(board: ChessBoard) -> Option<Position> {
    fen(board)?.parse().ok()
}

/// The same in shakmaty's.
pub fn chess(board: ChessBoard) -> Option<Chess> {
    let fen: Fen = fen(board)?.parse().ok()?;
    fen.into_position(CastlingMode::Standard).ok()
}
