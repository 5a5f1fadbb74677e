//! Refereeing and storing the pairs that workers report.

use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_arena::{Opening, Pair, Side};
use elomill_model::PairScore;
use elomill_proto::validate::{MAX_LINE, optional_line};
use elomill_proto::{Digest, Invalid, MatchSettings, TestId, WorkerId, v1};

use super::Coordinator;
use crate::checker::GameChecker;
use crate::scheduler::{Admission, PairClaim, RefereedPair};
use crate::store::{encode_games, take_extras};
use crate::{Caller, Error};

/// A pair as a worker claims it.
pub(crate) struct PlayedPair {
    pub claim: PairClaim,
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
    CannotCheck(String),
}

impl Coordinator {
    /// Answers, with the pairs that it refused, once all others are durable.
    pub(crate) async fn report(
        &self,
        caller: &Caller,
        worker: WorkerId,
        pairs: Vec<PlayedPair>,
    ) -> Result<Vec<(PairClaim, Refusal)>, Error> {
        let started = Instant::now();
        let outcome = self.take_pairs(caller, worker, pairs).await;
        let wait = started.elapsed();
        let is_turned_away = matches!(outcome, Err(Error::Stalled(_)));
        self.0.lag.note((!is_turned_away).then_some(wait));
        outcome.inspect(|refusals| self.0.metrics.note_report(refusals.len(), wait))
    }

    async fn take_pairs(
        &self,
        caller: &Caller,
        worker: WorkerId,
        pairs: Vec<PlayedPair>,
    ) -> Result<Vec<(PairClaim, Refusal)>, Error> {
        let _room = self.0.backlog.admit(pairs.len())?;
        self.0.journal.check_health()?;
        self.scheduler().check_worker(worker, caller.token())?;

        let mut refusals = Vec::new();
        for pair in pairs {
            let claim = pair.claim;
            if let Some(refusal) = self.take_pair(pair).await? {
                tracing::warn!(%worker, test = %claim.test, pair = claim.index, %refusal, "pair refused");
                refusals.push((claim, refusal));
            }
            // A long report must not keep other workers waiting.
            tokio::task::consume_budget().await;
        }
        // A duplicate waits too: its first copy may not be durable yet.
        self.flush().await?;
        Ok(refusals)
    }

    async fn take_pair(&self, played: PlayedPair) -> Result<Option<Refusal>, Error> {
        let (claim, games, elapsed) = (played.claim, played.games, played.elapsed);
        let checker = match self.checker(claim.test).await {
            Err(Error::NoSuchTest(_)) => return Ok(Some(Refusal::NoSuchTest)),
            Err(error @ Error::Damaged(_)) => return Ok(Some(self.give_up(claim.test, &error))),
            other => other?,
        };
        let mut admission = self.scheduler().admission(claim);
        if matches!(admission, Admission::New | Admission::Replay) {
            let assigned = match checker.assigned(claim.index) {
                Ok(assigned) => assigned,
                Err(error) => return Ok(Some(self.give_up(claim.test, &error))),
            };
            match referee(&checker, assigned, games) {
                Ok((mut pair, extras)) => {
                    let row = encode_games(&extras, &pair.moves);
                    pair.moves = row.map_err(|error| Error::Stalled(error.to_string()))?;
                    admission = self.with_scheduler(|scheduler| {
                        scheduler.record(claim, pair, elapsed, Instant::now())
                    });
                }
                Err(objection) => {
                    self.with_scheduler(|scheduler| {
                        scheduler.exclude_for_invalid_game(claim.worker, claim.test, &objection);
                    });
                    return Ok(Some(Refusal::Impossible(objection)));
                }
            }
        }
        Ok((admission == Admission::NotLeased).then_some(Refusal::NotLeased))
    }

    async fn checker(&self, test: TestId) -> Result<Arc<GameChecker>, Error> {
        let submitted = self.load(test).await?;
        let spec = &submitted.spec;
        self.0
            .checkers
            .checker(test, &spec.setup, &spec.frozen)
            .await
    }

    fn give_up(&self, test: TestId, error: &Error) -> Refusal {
        let reason = format!("the coordinator cannot check the games: {error}");
        self.with_scheduler(|scheduler| scheduler.abandon(test, reason.clone()));
        Refusal::CannotCheck(reason)
    }
}

/// Checks and packs games, and returns them with what packing leaves out. The error is the objection.
fn referee(
    checker: &GameChecker,
    assigned: Option<[Opening; 2]>,
    mut games: v1::Pair,
) -> Result<(RefereedPair, v1::Pair), String> {
    let is_generated = assigned.is_none();
    let openings = match assigned {
        Some(openings) if games.openings.is_empty() => openings,
        Some(_) => return Err("it names openings of its own".to_owned()),
        None => checker.generated(&games.openings)?,
    };
    let bad_pvs = check_notes(&checker.settings, &games).map_err(|invalid| invalid.to_string())?;
    let extras = take_extras(&mut games);
    let pair = Pair::try_from(games).map_err(|invalid| invalid.to_string())?;
    let ruling = checker.check_and_pack(&openings, &pair, false);
    let (moves, positions) = ruling.map_err(|objection| objection.to_string())?;

    let (score, fingerprint) = (PairScore::of(&pair), fingerprint(&pair));
    let games = (0..).zip(pair.games);
    let faults = games.filter_map(|(place, game)| Some((place, game.ending, *game.evidence?)));
    let pair = RefereedPair {
        score,
        fingerprint,
        positions,
        openings: is_generated.then(|| openings.each_ref().map(Opening::key)),
        moves,
        faults: faults.collect(),
        bad_pvs,
    };
    Ok((pair, extras))
}

/// Checks what a worker has added to the games, and returns what it says of bad variations.
fn check_notes(settings: &MatchSettings, pair: &v1::Pair) -> Result<Vec<(Side, String)>, Invalid> {
    let mut bad_pvs = Vec::new();
    for game in pair.dev_white.iter().chain(&pair.dev_black) {
        let most = if settings.has_notes() {
            game.scores.len()
        } else {
            0
        };
        if game.notes.len() > most || game.notes.iter().any(|note| note.len() > MAX_LINE) {
            return Err(Invalid::new("game", "its notes are too many or too long"));
        }
        for (side, text) in Side::BOTH
            .into_iter()
            .zip([&game.dev_bad_pv, &game.base_bad_pv])
        {
            let text = optional_line("bad PV", text.clone())?.filter(|_| settings.check_pv);
            bad_pvs.extend(text.map(|text| (side, text)));
        }
    }
    Ok(bad_pvs)
}

/// Leaves out the times, which differ from one playing to the next.
fn fingerprint(pair: &Pair) -> Digest {
    let mut bytes = Vec::with_capacity(5 * (pair.games[0].plies.len() + pair.games[1].plies.len()));
    for (game, score) in pair.games.iter().zip(PairScore::of(pair).0) {
        game.plies
            .iter()
            .for_each(|ply| ply.uci.append_ascii_to(&mut bytes));
        bytes.push(score.points as u8);
    }
    Digest::of(bytes)
}
