//! A series as it is submitted, and the test that each member gets when its turn comes.

use std::num::NonZeroU32;

use elomill_arena::Side;
use elomill_proto::{Digest, Invalid, v1};
use prost::Message;

use super::{FrozenMember, Goals, Part, Schedule, Series, SeriesKind, bisect};
use crate::FrozenSpec;

/// The most members of a series.
pub const MAX_MEMBERS: usize = 1000;
/// The most that play at once.
pub const MAX_ENTRANTS: usize = 64;

/// The most engines in a round robin.
pub const MAX_PLAYERS: usize = 20;

/// A series that has not started.
#[derive(Clone, Debug, PartialEq)]
pub struct FrozenPlan {
    /// What it is called.
    pub name: String,
    /// Its rule.
    pub kind: SeriesKind,
    /// Its stages, variants, opponents or commits.
    pub members: Vec<FrozenMember>,
}

impl FrozenPlan {
    /// The tests that it may start.
    pub fn specs(&self) -> impl Iterator<Item = &FrozenSpec> {
        self.members
            .iter()
            .filter_map(|member| member.spec.as_ref())
    }

    /// The most cores that one of its games takes.
    pub fn cores_per_game(&self) -> NonZeroU32 {
        let cores = self.specs().map(|spec| spec.setup.cores_per_game());
        cores.max().unwrap_or(NonZeroU32::MIN)
    }

    /// Checks that its members fit its rule.
    pub fn check(&self) -> Result<(), Invalid> {
        let parts: Vec<_> = self.members.iter().map(|member| member.info.part).collect();
        self.kind.check_parts(&parts)?;
        let wants_sprt = match self.kind.rule().goals {
            Goals::Any => return Ok(()),
            Goals::Sprt => true,
            Goals::Elo => false,
        };
        let fits =
            |spec: &FrozenSpec| spec.goal.compares() && spec.goal.sprt().is_some() == wants_sprt;
        if self.specs().all(fits) {
            return Ok(());
        }
        let wanted = if wants_sprt {
            "be SPRTs"
        } else {
            "measure Elo"
        };
        Err(Invalid::new(
            "series",
            format!("the tests of a {} must {wanted}", self.kind),
        ))
    }
}

impl SeriesKind {
    /// Checks the shape on which the rule's code relies.
    pub(super) fn check_parts(self, parts: &[Part]) -> Result<(), Invalid> {
        let most = match self.rule().schedule {
            _ if self == Self::Tournament => MAX_PLAYERS * (MAX_PLAYERS - 1) / 2,
            Schedule::InTurn => MAX_MEMBERS,
            Schedule::Together | Schedule::LeaderOnly => MAX_ENTRANTS,
        };
        if parts.len() > most {
            return Err(Invalid::new(
                "series",
                format!(
                    "a {self} may have at most {most} members, and this has {}",
                    parts.len()
                ),
            ));
        }
        if (self.rule().accepts)(parts) && parts.contains(&Part::Tested) {
            return Ok(());
        }
        Err(Invalid::new(
            "series",
            format!("its members do not make a {self}"),
        ))
    }
}

impl Series {
    /// The test to start for a member that is due, and the identity of its result. The tests of a
    /// chain must have their details.
    pub fn test_to_start(
        &self,
        index: usize,
        plan: &[FrozenMember],
    ) -> Option<(FrozenSpec, Option<Digest>)> {
        let planned = plan.get(index)?;
        let (mut spec, games) = if planned.info.part == Part::Confirmation {
            // It keeps the planned bounds, since the culprit may have only a part of the loss.
            let (good, bad) = bisect::search(self).continue_value()?;
            confirmation(plan.get(bad)?, plan.get(good)?)?
        } else {
            let mut spec = planned.spec.clone()?;
            (self.kind.rule().adjust)(self, &mut spec);
            (spec, planned.identity)
        };
        // Members share the first measured speed, or each would scale its clocks by its first worker.
        let timed = spec.frozen.timed_engines(&spec.setup);
        let mut alike =
            (self.tests()).filter(|it| it.frozen.timed_engines(&it.spec.setup) == timed);
        let speed = alike.find_map(|it| it.spec.reference_nps.or(it.progress.bench?.nps));
        drop(alike);
        spec.reference_nps = spec.reference_nps.or(speed);
        let goal = v1::Spec {
            goal: Some(spec.goal.clone().into()),
            ..v1::Spec::default()
        };
        let identity = games.map(|games| Digest::of([games.into(), goal.encode_to_vec()].concat()));
        Some((spec, identity))
    }
}

/// A test between the devs of two members.
fn confirmation(dev: &FrozenMember, base: &FrozenMember) -> Option<(FrozenSpec, Option<Digest>)> {
    let (mut spec, other) = (dev.spec.clone()?, base.spec.as_ref()?);
    spec.take_engine(Side::Base, other, Side::Dev);
    // The bisection recognises its check by these commits. Without them it would start new checks
    // without end.
    spec.origins.dev.commit.clone_from(&dev.info.origin.commit);
    spec.origins
        .base
        .commit
        .clone_from(&base.info.origin.commit);
    spec.name = format!("{} vs {}", spec.origins.dev.label, spec.origins.base.label);
    // Other openings than the steps had, so that this result is independent of theirs.
    spec.setup.seed ^= 1;
    let commits = [&spec.origins.dev, &spec.origins.base]
        .map(|it| it.commit.clone().unwrap_or_default())
        .join(" ");
    let identity = dev
        .identity
        .zip(base.identity)
        .map(|(dev, base)| Digest::of(format!("{dev} {base} {commits}")));
    Some((spec, identity))
}
