//! The page of `elomill play`. It has a server of its own, and is no part of a coordinator's.
//!
//! The page keeps the game, and sends all of it with each request.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use askama::Template;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::get;
use axum::{Json, Router, middleware};
use elomill_arena::{CasualGame, Opponent, Outcome, Ply};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use shakmaty::Position;
use tokio::{net::TcpListener, task::spawn_blocking};

use crate::error::{Error, Result};
use crate::layout::{Layout, Section, render};
use crate::replay::{Replay, ReplayMove};
use crate::{assets, security};

struct Session {
    name: String,
    levels: Vec<String>,
    opponent: Mutex<Opponent>,
}

#[derive(Template)]
#[template(path = "play.html")]
struct PlayPage<'a> {
    layout: Layout,
    levels: &'a [String],
}

#[derive(Deserialize)]
struct Request {
    fen: String,
    moves: Vec<String>,
    /// The person's colour.
    white: bool,
    level: usize,
    ask: Option<Ask>,
}

/// What the engine is to do in the game's last position.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ask {
    Move,
    Score,
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    replay: Replay,
    /// None once the game has ended.
    legal: Vec<ReplayMove>,
    outcome: Option<String>,
    score: Option<String>,
    pgn: String,
}

/// Sets its flag when it is dropped, as a handler is when the page gives up its request.
#[derive(Default)]
struct AbortOnDrop(Arc<AtomicBool>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Serves the page at `path`, which must be a secret: nothing else keeps other users and other sites'
/// pages from using the engine.
pub async fn serve(
    listener: TcpListener,
    path: &str,
    name: String,
    opponent: Opponent,
) -> io::Result<()> {
    let (levels, opponent) = (opponent.levels(), Mutex::new(opponent));
    let router = Router::new()
        .route(path, get(page).post(play))
        .route(assets::ROUTE, get(assets::serve))
        .fallback(async || Error::not_found("open the address that `elomill play` has printed"))
        .layer(middleware::map_response(security::add_security_headers))
        .with_state(Arc::new(Session {
            name,
            levels,
            opponent,
        }));
    axum::serve(listener, router).await
}

async fn page(State(session): State<Arc<Session>>) -> Result<Html<String>> {
    render(&PlayPage {
        layout: Layout::new(Section::Other, format!("Play {}", session.name)),
        levels: &session.levels,
    })
}

async fn play(
    State(session): State<Arc<Session>>,
    Json(request): Json<Request>,
) -> Result<Json<Answer>> {
    let guard = AbortOnDrop::default();
    let abort = Arc::clone(&guard.0);
    let answer = spawn_blocking(move || session.answer(request, &abort)).await;
    answer.map_err(Error::internal)?.map(Json)
}

impl Session {
    fn answer(&self, mut request: Request, abort: &AtomicBool) -> Result<Answer> {
        let level = self.levels.get(request.level);
        let level = level.ok_or_else(|| Error::bad_request("there is no such level"))?;
        let read = |it: &Request| CasualGame::read(&it.fen, &it.moves).map_err(Error::bad_request);
        let (mut game, mut score) = (read(&request)?, None);
        match request.ask.filter(|_| game.conclusion.is_none()) {
            Some(Ask::Move) => {
                request.moves.push(
                    self.search(&game, Some(request.level), abort)?
                        .uci
                        .to_string(),
                );
                game = read(&request)?;
            }
            Some(Ask::Score) => {
                let (ply, mut position) = (self.search(&game, None, abort)?, game.line.position());
                let mv = ply.uci.to_move(&position).map_err(Error::internal)?;
                let best = ReplayMove::play(&mut position, mv, game.variant, Some(&ply));
                score = Some(format!("{}, with {}", best.note(), best.san));
            }
            None => {}
        }
        let position = game.line.position();
        let legal = position
            .legal_moves()
            .into_iter()
            .filter(|_| game.conclusion.is_none());
        let step = |mv| ReplayMove::play(&mut position.clone(), mv, game.variant, None);
        let engine = match request.level {
            0 => self.name.clone(),
            _ => format!("{} ({level})", self.name),
        };
        let names = if request.white {
            ["You", &engine]
        } else {
            [&engine, "You"]
        };
        Ok(Answer {
            replay: Replay::of_line(&game.line, game.variant),
            legal: legal.map(step).collect(),
            outcome: game.conclusion.map(|(ending, outcome)| match outcome {
                Outcome::Won(color) if color.is_white() == request.white => {
                    format!("You win by {ending}")
                }
                Outcome::Won(_) => format!("The engine wins by {ending}"),
                Outcome::Drawn => format!("Drawn by {ending}"),
            }),
            score,
            pgn: game.to_pgn(names, &Timestamp::now().strftime("%Y.%m.%d").to_string()),
        })
    }

    /// With no `level`, at full strength.
    fn search(&self, game: &CasualGame, level: Option<usize>, abort: &AtomicBool) -> Result<Ply> {
        let mut opponent = self.opponent.lock();
        let level = level.unwrap_or(opponent.full_strength);
        let ply = opponent.search(game, level, abort);
        ply.map_err(|error| Error::new(StatusCode::BAD_GATEWAY, error))
    }
}
