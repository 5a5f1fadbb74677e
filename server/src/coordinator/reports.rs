//! Refereeing and storing the pairs that workers report.

use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_arena::{Opening, Pair};
use elomill_model::PairScore;
use elomill_proto::{Digest, TestId, WorkerId, v1};

use super::Coordinator;
use super::library::Umpire;
use crate::board::{Admission, RefereedPair, Ticket};
use crate::store::pack_games;
use crate::{Caller, Error};

/// A pair as a worker claims it.
pub(crate) struct PlayedPair {
    pub ticket: Ticket,
    pub games: v1::Pair,
    pub elapsed: Duration,
}

/// Why a pair will never be accepted.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("it was not leased to this worker")]
    NotLeased,
    #[error("the coordinator has no such test; it may have been restored from an older backup")]
    NoSuchTest,
    #[error("{0}")]
    Impossible(String),
    #[error("{0}")]
    NoUmpire(String),
}

impl Coordinator {
    /// Answers, with the pairs that it refused, once all others are durable.
    pub(crate) async fn report(
        &self,
        caller: &Caller,
        worker: WorkerId,
        pairs: Vec<PlayedPair>,
    ) -> Result<Vec<(Ticket, Refusal)>, Error> {
        let started = Instant::now();
        let _room = self.0.backlog.admit(pairs.len())?;
        let _turn = self.0.report_permits.acquire().await;
        self.0.journal.check_health()?;
        self.0
            .live
            .lock()
            .board
            .check_worker(worker, caller.token())?;

        let mut refusals = Vec::new();
        for pair in pairs {
            let ticket = pair.ticket;
            if let Some(refusal) = self.take_pair(pair).await? {
                tracing::warn!(%worker, test = %ticket.test, pair = ticket.index, %refusal, "pair refused");
                refusals.push((ticket, refusal));
            }
            // A long report must not keep other workers waiting.
            tokio::task::consume_budget().await;
        }
        // A duplicate waits too: its first copy may not be durable yet.
        self.flush().await?;
        self.0
            .metrics
            .note_report(refusals.len(), started.elapsed());
        Ok(refusals)
    }

    async fn take_pair(&self, played: PlayedPair) -> Result<Option<Refusal>, Error> {
        let PlayedPair {
            ticket,
            games,
            elapsed,
        } = played;
        let umpire = match self.umpire(ticket.test).await {
            Err(Error::NoSuchTest(_)) => return Ok(Some(Refusal::NoSuchTest)),
            Err(error @ Error::Damaged(_)) => return Ok(Some(self.give_up(ticket.test, &error))),
            other => other?,
        };
        let mut admission = self.0.live.lock().board.admission(ticket);
        if matches!(admission, Admission::New | Admission::Replay) {
            let assigned = match umpire.assigned(ticket.index) {
                Ok(assigned) => assigned,
                Err(error) => return Ok(Some(self.give_up(ticket.test, &error))),
            };
            let moves = pack_games(&games).map_err(|error| Error::Stalled(error.to_string()))?;
            let checked = referee(&umpire, assigned, games, moves);
            match checked {
                Ok(pair) => {
                    admission = self
                        .with_board(|board| board.record(ticket, pair, elapsed, Instant::now()));
                }
                Err(objection) => {
                    self.with_board(|board| board.distrust(ticket.worker, ticket.test, &objection));
                    return Ok(Some(Refusal::Impossible(objection)));
                }
            }
        }
        Ok((admission == Admission::NotLeased).then_some(Refusal::NotLeased))
    }

    async fn umpire(&self, test: TestId) -> Result<Arc<Umpire>, Error> {
        let submitted = self.load(test).await?;
        self.0.library.umpire(test, &submitted.spec.setup).await
    }

    fn give_up(&self, test: TestId, error: &Error) -> Refusal {
        let reason = format!("the coordinator cannot check the games: {error}");
        self.with_board(|board| board.abandon(test, reason.clone()));
        Refusal::NoUmpire(reason)
    }
}

/// Checks games that are stored as `moves`. The error is the objection.
fn referee(
    umpire: &Umpire,
    assigned: Option<[Opening; 2]>,
    games: v1::Pair,
    moves: Vec<u8>,
) -> Result<RefereedPair, String> {
    let is_generated = assigned.is_none();
    let openings = match assigned {
        Some(openings) if games.openings.is_empty() => openings,
        Some(_) => return Err("it names openings of its own".to_owned()),
        None => umpire.generated(&games.openings)?,
    };
    let pair = Pair::try_from(games).map_err(|invalid| invalid.to_string())?;
    let ruling = umpire.referee.check_games(openings.each_ref(), &pair);
    ruling.map_err(|objection| objection.to_string())?;

    let (score, fingerprint) = (PairScore::of(&pair), fingerprint(&pair));
    let games = (0..).zip(pair.games);
    let faults = games.filter_map(|(place, game)| Some((place, game.ending, *game.evidence?)));
    Ok(RefereedPair {
        score,
        fingerprint,
        openings: is_generated.then(|| openings.each_ref().map(Opening::key)),
        moves,
        faults: faults.collect(),
    })
}

/// Leaves out the times, which differ from one playing to the next.
fn fingerprint(pair: &Pair) -> Digest {
    let mut bytes = Vec::new();
    for (game, score) in pair.games.iter().zip(PairScore::of(pair).0) {
        game.plies
            .iter()
            .for_each(|ply| ply.uci.append_ascii_to(&mut bytes));
        bytes.push(score.points as u8);
    }
    Digest::of(bytes)
}
