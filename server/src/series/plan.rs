//! A series as it is submitted, and the test that each member gets when its turn comes.

use std::num::NonZeroU32;

use elomill_proto::{Digest, Invalid, v1};
use prost::Message;

use super::{Duty, Part, Series, SeriesKind, bisect, chain};
use crate::FrozenSpec;

/// The most members of a series.
pub(crate) const MAX_MEMBERS: usize = 1000;
/// The most that play at once.
const MAX_ENTRANTS: usize = 64;

/// A series that has not started. Internal to Elomill.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct FrozenPlan {
    /// What it is called.
    pub name: String,
    /// Its rule.
    pub kind: SeriesKind,
    /// Its stages, variants, opponents or commits.
    pub members: Vec<FrozenMember>,
}

/// A member before its turn. Internal to Elomill.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct FrozenMember {
    /// What it stands for.
    pub duty: Duty,
    /// Its test, if its part is to be tested.
    pub spec: Option<FrozenSpec>,
    /// A hash of all that decides its games, if an earlier result may stand in for them.
    pub identity: Option<Digest>,
}

impl FrozenPlan {
    /// The tests that it may start.
    pub(crate) fn specs(&self) -> impl Iterator<Item = &FrozenSpec> {
        self.members
            .iter()
            .filter_map(|member| member.spec.as_ref())
    }

    pub(crate) fn cores_per_game(&self) -> NonZeroU32 {
        let cores = self.specs().map(|spec| spec.setup.cores_per_game());
        cores.max().unwrap_or(NonZeroU32::MIN)
    }

    /// Checks that its members fit its rule.
    pub(crate) fn check(&self) -> Result<(), Invalid> {
        let parts: Vec<_> = self.members.iter().map(|member| member.duty.part).collect();
        self.kind.check_parts(&parts)?;
        let wants_sprt = match self.kind {
            SeriesKind::Chain => return Ok(()),
            SeriesKind::Race | SeriesKind::Bisect => true,
            SeriesKind::Gauntlet | SeriesKind::History => false,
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
        use Part::{Confirmation, Reference, Tested};
        let most = if matches!(self, Self::Race | Self::Gauntlet) {
            MAX_ENTRANTS
        } else {
            MAX_MEMBERS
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
        let fits = match (self, parts) {
            (Self::Bisect, [Reference, commits @ .., Confirmation])
            | (Self::History, [Reference, commits @ ..] | commits) => !commits
                .iter()
                .any(|part| matches!(part, Reference | Confirmation)),
            (Self::Bisect, _) => false,
            (_, all) => all.iter().all(|&part| part == Tested),
        };
        if fits && parts.contains(&Tested) {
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
    pub(crate) fn test_to_start(
        &self,
        place: usize,
        plan: &[FrozenMember],
    ) -> Option<(FrozenSpec, Option<Digest>)> {
        let planned = plan.get(place)?;
        let (mut spec, games) = match planned.duty.part {
            Part::Confirmation => {
                let (good, bad) = bisect::search(self).continue_value()?;
                face_off(plan.get(bad)?, plan.get(good)?)?
            }
            _ => (planned.spec.clone()?, planned.identity),
        };
        match self.kind {
            SeriesKind::Chain => chain::carry_over(&self.tests().collect::<Vec<_>>(), &mut spec),
            // The culprit may have only a part of the whole loss.
            SeriesKind::Bisect if planned.duty.part != Part::Confirmation => {
                bisect::widen_bounds(self, &mut spec);
            }
            _ => {}
        }
        // One speed for the series, though its members start on different workers.
        let base = &spec.setup.engines.base.program;
        let mut alike = (self.tests()).filter(|it| it.spec.setup.engines.base.program == *base);
        let speed = alike.find_map(|it| it.spec.reference_nps.or(it.progress.bench?.nps));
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
fn face_off(dev: &FrozenMember, base: &FrozenMember) -> Option<(FrozenSpec, Option<Digest>)> {
    let (mut spec, other) = (dev.spec.clone()?, base.spec.as_ref()?);
    spec.setup.engines.base = other.setup.engines.dev.clone();
    spec.origins.base = other.origins.dev.clone();
    // The bisection knows its check by these, and would start one after another without them.
    spec.origins.dev.commit.clone_from(&dev.duty.origin.commit);
    spec.origins
        .base
        .commit
        .clone_from(&base.duty.origin.commit);
    spec.name = format!("{} vs {}", spec.origins.dev.label, spec.origins.base.label);
    spec.requirements.add(&other.requirements);
    // Other openings than the steps had, so that the same luck does not come twice.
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
