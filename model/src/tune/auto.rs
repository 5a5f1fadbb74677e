//! `params auto`: a tune's parameters from the options that its engine declares.

use std::num::NonZeroU64;

use elomill_arena::fold;
use elomill_proto::v1;
use elomill_stats::tuning::Tunable;
use elomill_stats::{Parameter, ParameterKind};

use crate::{FrozenSpec, Goal, Tune};

/// The usual options that are not for tuning, as folded names. `*` stands for any text.
const NOT_FOR_TUNING: &str = "*thread* *hash *hashsize *hashmb *cache* multipv* *overhead* uci* \
    skill* level strength elo *contempt* *syzygy* *nalimov* *gaviota* *egtb* *bitbase* tbprobe* \
    *book* *debug* *verbos* *seed temperature nodestime slowmover *thinkingtime searchtime searchdepth";

impl FrozenSpec {
    /// Makes it a tune whose parameters a worker is to list, of which those named stay `frozen`.
    pub fn await_parameters(&mut self, iterations: NonZeroU64, frozen: Vec<String>) {
        let spin = v1::spin_options::Spin {
            name: "auto".to_owned(),
            ..Default::default()
        };
        self.goal = Goal::Tune(Tune::of(iterations, vec![tunable(spin)]).0);
        self.frozen.auto_parameters = Some(frozen);
    }

    /// The tune of the engine's `spins`, with a sentence that names them, or else why there is none.
    pub fn with_parameters(&self, spins: v1::SpinOptions) -> Result<(Self, String), String> {
        let is_set = |name: &str| {
            let mut options = self.setup.engines.dev.options.iter();
            options.any(|it| it.name.eq_ignore_ascii_case(name))
        };
        let is_wanted = |Tunable { parameter, .. }: &Tunable| {
            let name = &parameter.name;
            parameter.check().is_ok()
                && !(parameter.is_frozen() || is_set(name) || is_not_for_tuning(name))
        };
        let all = spins.spins.into_iter().map(tunable);
        let (mut tunables, others): (Vec<_>, Vec<_>) = all.partition(is_wanted);
        let others = format!("Left out: {}", names(&others));

        let mut spec = self.clone();
        for name in spec.frozen.auto_parameters.take().unwrap_or_default() {
            let mut parameters = tunables.iter_mut().map(|it| &mut it.parameter);
            let found = parameters.find(|it| it.name.eq_ignore_ascii_case(&name));
            let unknown = || format!("`freeze`: `params auto` has no parameter {name:?}");
            found.ok_or_else(unknown)?.c_end = 0.0;
        }
        if tunables.iter().all(|it| it.parameter.is_frozen()) {
            return Err(format!(
                "the engine has no spin option to tune; give `params` a file. {others}"
            ));
        }
        let news = format!("the parameters are {}. {others}", names(&tunables));
        let iterations = self.goal.max_pairs().unwrap_or(NonZeroU64::MIN);
        let (tune, forms) = Tune::of(iterations, tunables);
        (spec.goal, spec.frozen.parameter_forms) = (Goal::Tune(tune), forms);
        let checked = Self::try_from(v1::Spec::from(spec));
        Ok((checked.map_err(|error| error.to_string())?, news))
    }
}

fn tunable(spin: v1::spin_options::Spin) -> Tunable {
    Tunable::step_free(Parameter {
        name: spin.name,
        kind: ParameterKind::Int,
        start: spin.start as f64,
        min: spin.min as f64,
        max: spin.max as f64,
        c_end: 0.0,
        r_end: 0.0,
        line: 0,
    })
}

fn is_not_for_tuning(name: &str) -> bool {
    let name = fold(name);
    NOT_FOR_TUNING.split(' ').any(|pattern| {
        let text = pattern.trim_matches('*');
        match (pattern.starts_with('*'), pattern.ends_with('*')) {
            (true, true) => name.contains(text),
            (true, false) => name.ends_with(text),
            (false, true) => name.starts_with(text),
            (false, false) => name == text,
        }
    })
}

fn names(tunables: &[Tunable]) -> String {
    const MOST_NAMED: usize = 40;
    let names = tunables
        .iter()
        .map(|it| format!("{:.80}", it.parameter.name.escape_debug().to_string()));
    let mut names: Vec<_> = names.take(MOST_NAMED).collect();
    match tunables.len() {
        0 => names.push("none".to_owned()),
        1..=MOST_NAMED => {}
        count => names.push(format!("and {} more", count - MOST_NAMED)),
    }
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::is_not_for_tuning;

    #[test]
    fn the_usual_options_are_told_from_parameters_with_like_names() {
        let usual = "Hash,Number of Threads,MultiPV,Temperature,Move Overhead,UCI_Elo,Skill Level,\
                     SyzygyProbeDepth,Pawn Hash,Slow Mover,Minimum Thinking Time,RandomSeed";
        assert!(usual.split(',').all(is_not_for_tuning));
        let tunable = "SeeDepth,ThreatDepth,HashMoveBonus,BonusKiller,NumAttackers,Depth,LmrLevel";
        assert!(!tunable.split(',').any(is_not_for_tuning));
    }
}
