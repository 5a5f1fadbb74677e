//! A worker that makes only the calls that a test tells it to.

use elomill_proto::v1::assignment::{Batch, Kind};
use elomill_proto::v1::{self, Ending, Outcome};
use elomill_proto::{Connection, PROTOCOL_VERSION};
use tokio::runtime::Runtime;
use tonic::{Response, Status, Streaming};

use super::fixture::{MATE, submit};
use crate::support::Team;

const A1: u16 = 0;
const A2: u16 = 8;
const A8: u16 = 56;
const B8: u16 = 57;
const G8: u16 = 62;
const H8: u16 = 63;

pub struct Puppet {
    id: u64,
    connection: Connection,
    _notices: Streaming<v1::Notice>,
    runtime: Runtime,
}

/// A coordinator with a test in which [`won`] and [`lost`] are possible pairs.
pub fn team_with_test(serve_flags: &str, goal: &str) -> Team {
    let team = Team::start(serve_flags);
    submit(&team, MATE, &format!("--movetime 1 --max-moves 1 {goal}"));
    team
}

fn game(moves: &[(u16, u16)], outcome: Outcome, ending: Ending) -> v1::Game {
    v1::Game {
        moves: moves
            .iter()
            .flat_map(|(from, to)| (from | to << 6).to_le_bytes())
            .collect(),
        scores: vec![0; moves.len()],
        depths: vec![0; moves.len()],
        millis: vec![0; moves.len()],
        outcome: outcome.into(),
        ending: ending.into(),
        ..v1::Game::default()
    }
}

/// White's rook goes to this square and White claims mate, in the game where dev has White.
fn pair_with_rook_on(square: u16) -> v1::Pair {
    v1::Pair {
        openings: Vec::new(),
        dev_white: Some(game(&[(A1, square)], Outcome::WhiteWon, Ending::Checkmate)),
        dev_black: Some(game(&[(A1, A2), (H8, G8)], Outcome::Drawn, Ending::MoveCap)),
    }
}

/// A win and a draw.
pub fn won() -> v1::Pair {
    pair_with_rook_on(A8)
}

/// A loss and a draw.
pub fn lost() -> v1::Pair {
    let v1::Pair {
        openings,
        dev_white,
        dev_black,
    } = won();
    v1::Pair {
        openings,
        dev_white: dev_black,
        dev_black: dev_white,
    }
}

pub fn illegal() -> v1::Pair {
    pair_with_rook_on(B8)
}

pub fn falsely_mated() -> v1::Pair {
    pair_with_rook_on(A2)
}

impl Puppet {
    pub fn join(team: &Team, name: &str, cores: u32) -> Self {
        Self::speaking(PROTOCOL_VERSION, team, name, cores).unwrap()
    }

    pub fn speaking(version: u32, team: &Team, name: &str, cores: u32) -> Result<Self, Status> {
        let request = v1::JoinRequest {
            protocol_version: version,
            key: name.to_owned(),
            machine: Some(v1::Machine {
                name: name.to_owned(),
                platform: elomill_proto::this_platform(),
                cpu: "none".to_owned(),
                cores,
                memory_mb: 1 << 20,
                ..v1::Machine::default()
            }),
            ..v1::JoinRequest::default()
        };
        let runtime = Runtime::new().unwrap();
        let (connection, mut notices) = runtime.block_on(async {
            let connection = Connection::new(&team.address, Some(&team.worker_token)).unwrap();
            let notices = connection.work().join(request).await?.into_inner();
            Ok::<_, Status>((connection, notices))
        })?;
        let first = runtime.block_on(notices.message())?.unwrap().kind;
        let Some(v1::notice::Kind::Welcome(welcome)) = first else {
            panic!("no welcome: {first:?}");
        };
        Ok(Self {
            id: welcome.worker_id,
            connection,
            _notices: notices,
            runtime,
        })
    }

    /// A batch or the reason for none, for a worker that still works on the leases `held`.
    pub fn ask(&self, held: &[u64]) -> Result<Batch, String> {
        let (worker_id, mut work) = (self.id, self.connection.work());
        loop {
            let request = v1::NextRequest {
                worker_id,
                lease_ids: held.to_vec(),
                ..Default::default()
            };
            match self.call(work.next(request)).unwrap().kind.unwrap() {
                Kind::Batch(batch) => return Ok(batch),
                Kind::Idle(idle) => return Err(idle.reason),
                Kind::Prepare(order) => {
                    let (test_id, measurement) = (order.test_id, None);
                    let ready = v1::ReadyRequest {
                        worker_id,
                        test_id,
                        measurement,
                        ..Default::default()
                    };
                    self.call(work.ready(ready)).unwrap();
                }
            }
        }
    }

    pub fn batch(&self) -> Batch {
        self.ask(&[]).unwrap()
    }

    /// Reports these games for each pair of the batch, and returns the reasons for any refusals.
    pub fn report(&self, batch: &Batch, games: &v1::Pair) -> Result<Vec<String>, Status> {
        let played = |offset| v1::PlayedPair {
            test_id: batch.test_id,
            lease_id: batch.lease_id,
            index: batch.first_pair + u64::from(offset),
            pair: Some(games.clone()),
            // Slow enough that every batch is one pair for each core.
            millis: 60_000,
        };
        let pairs = (0..batch.pairs).map(played).collect();
        let request = v1::ReportRequest {
            worker_id: self.id,
            pairs,
        };
        let refusals = self.call(self.connection.work().report(request))?.refusals;
        Ok(refusals.into_iter().map(|refusal| refusal.reason).collect())
    }

    /// Reports a batch, all of which must be acknowledged.
    #[track_caller]
    pub fn hand_in(&self, batch: &Batch, games: &v1::Pair) {
        assert_eq!(self.report(batch, games).unwrap(), [""; 0]);
    }

    /// Reports these games for as long as it is given work.
    pub fn play_on(&self, games: &v1::Pair) {
        while let Ok(batch) = self.ask(&[]) {
            self.hand_in(&batch, games);
        }
    }

    fn call<T>(
        &self,
        call: impl Future<Output = Result<Response<T>, Status>>,
    ) -> Result<T, Status> {
        self.runtime.block_on(call).map(Response::into_inner)
    }
}
