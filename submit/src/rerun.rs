//! The same work again, with other openings.

use elomill_model::{FrozenWork, add_new};
use elomill_proto::{Invalid, Openings};

use crate::settings::SEED_BOUND;
use crate::warnings::SAME_OPENINGS;

/// Gives each test a new seed, so that its games are new evidence.
pub fn reseed(work: &mut FrozenWork) -> Result<(), Invalid> {
    if let FrozenWork::Series(plan) = work {
        // Otherwise the earlier results would be used again.
        plan.members.iter_mut().for_each(|it| it.identity = None);
    }
    // One shift for all keeps the seeds of a series apart, or alike, as they were.
    let shift = fastrand::u64(1..SEED_BOUND);
    for spec in work.specs_mut() {
        if spec.setup.openings == Openings::Single {
            let why = "its random openings were drawn at submission, and would give the same positions again; submit new data generation";
            return Err(Invalid::new("rerun", why));
        }
        spec.setup.seed = spec.setup.seed.wrapping_add(shift) % SEED_BOUND;
        if spec.frozen.settings().book_order.sequential {
            add_new(&mut spec.frozen.warnings, [SAME_OPENINGS.to_owned()]);
        }
    }
    Ok(())
}
