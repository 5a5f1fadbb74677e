//! An engine that plays a person, at one of the levels that it offers.

use std::iter;
use std::num::NonZeroU32;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::CasualGame;
use crate::uci::{NEVER_ABORT, find_option, same_words};
use crate::{
    Declaration, Engine, EngineCommand, EngineOption, Limit, OptionKind, Ply, SearchError,
    StartError, Timeouts, Variant,
};

/// Takes the place of a clock, since the person has none.
const MOVE_TIME: Duration = Duration::from_secs(1);
/// From the lowest value of a numeric option to its highest.
const STEPS: i128 = 6;
const DEPTHS: [u32; 6] = [1, 2, 3, 4, 6, 8];

/// The options that weaken an engine. A level takes their place.
const WEAKENING: [&str; 6] = [
    "Level",
    "Search",
    "Temperature",
    "Skill Level",
    "UCI_Elo",
    "UCI_LimitStrength",
];

struct Level {
    name: String,
    /// On top of those that do not weaken it.
    options: Vec<EngineOption>,
    limit: Limit,
}

/// An engine, and its process while that is sound.
pub struct Opponent {
    command: EngineCommand,
    timeouts: Timeouts,
    /// As it was given, then at full strength if that differs, and then from the weakest up.
    levels: Vec<Level>,
    /// The index of the level that is not weakened.
    pub full_strength: usize,
    /// It is started anew for another level or variant, so that no option lingers, and after a fault.
    running: Option<Running>,
}

struct Running {
    engine: Engine,
    level: usize,
    variant: Variant,
}

impl Opponent {
    /// Starts the engine, to learn its levels.
    pub fn start(
        mut command: EngineCommand,
        limit: Limit,
        timeouts: Timeouts,
    ) -> Result<Self, StartError> {
        let variant = Variant::Standard;
        let engine = Engine::launch(&NEVER_ABORT, &command, variant, timeouts)?;
        let (limit, timed) = match limit {
            Limit::Clock(_) => (Limit::MoveTime(MOVE_TIME), Limit::MoveTime(MOVE_TIME)),
            Limit::MoveTime(time) => (limit, Limit::MoveTime(time.max(MOVE_TIME))),
            Limit::Nodes(_) | Limit::Depth(_) => (limit, Limit::MoveTime(MOVE_TIME)),
        };
        let weakens =
            |it: &mut EngineOption| WEAKENING.iter().any(|name| same_words(&it.name, name));
        let options: Vec<_> = command.options.extract_if(.., weakens).collect();
        let is_weakened = !options.is_empty() || limit != timed;
        let given = is_weakened.then(|| Level {
            name: "As given".to_owned(),
            options,
            limit,
        });
        let full = Level {
            name: "Full strength".to_owned(),
            options: Vec::new(),
            limit: timed,
        };
        let offered = levels(engine.declared(), timed);
        Ok(Self {
            levels: given.into_iter().chain([full]).chain(offered).collect(),
            full_strength: is_weakened.into(),
            running: Some(Running {
                engine,
                level: 0,
                variant,
            }),
            command,
            timeouts,
        })
    }

    /// Their names.
    pub fn levels(&self) -> Vec<String> {
        self.levels.iter().map(|it| it.name.clone()).collect()
    }

    /// Its move in a game that has not ended. `level` is an index into [`Self::levels`].
    pub fn search(
        &mut self,
        game: &CasualGame,
        level: usize,
        abort: &AtomicBool,
    ) -> Result<Ply, SearchError> {
        let (Level { options, limit, .. }, variant) = (&self.levels[level], game.variant);
        let running = (self.running.take()).filter(|it| it.level == level && it.variant == variant);
        let mut engine = if let Some(running) = running {
            running.engine
        } else {
            let mut command = self.command.clone();
            command.options.extend(options.iter().cloned());
            Engine::launch(abort, &command, variant, self.timeouts)?
        };
        let reply = engine.search_new_game(&game.line, *limit, abort)?;
        self.running = Some(Running {
            engine,
            level,
            variant,
        });
        Ok(reply.to_ply(reply.mv.to_uci(variant.castling_mode())))
    }
}

/// By the first that the engine has of `Level`, `UCI_Elo` and `Skill Level`, or else by depth.
fn levels(declared: &[Declaration], limit: Limit) -> Vec<Level> {
    let kind = |name| Some(&find_option(declared, name)?.kind);
    let level = |name, option, value: &str, also: Option<(&str, &str)>| {
        let also = also.map(|(option, value)| EngineOption::preferred(option, value));
        let options = iter::once(EngineOption::named(option, value))
            .chain(also)
            .collect();
        Level {
            name,
            options,
            limit,
        }
    };
    let spread = |option, label, also| {
        let &OptionKind::Spin { min, max, .. } = kind(option)? else {
            return None;
        };
        let range = i128::from(u32::try_from(max.checked_sub(min)?).ok()?);
        let mut values: Vec<_> = (0..=STEPS).map(|step| min + range * step / STEPS).collect();
        values.dedup();
        let level =
            |value: i128| level(format!("{label} {value}"), option, &value.to_string(), also);
        Some(values.into_iter().map(level).collect())
    };
    if let Some(OptionKind::Combo(names)) = kind("Level") {
        // With a `Seed` of 0, Elomill's engine does not repeat its games.
        let level = |name: &String| level(name.clone(), "Level", name, Some(("Seed", "0")));
        return names
            .iter()
            .filter(|&name| name != "None")
            .map(level)
            .collect();
    }
    let by_depth = |depth| Level {
        name: format!("Depth {depth}"),
        options: Vec::new(),
        limit: Limit::Depth(depth),
    };
    (spread("UCI_Elo", "Elo", Some(("UCI_LimitStrength", "true"))))
        .or_else(|| spread("Skill Level", "Skill", None))
        .unwrap_or_else(|| {
            DEPTHS
                .into_iter()
                .filter_map(NonZeroU32::new)
                .map(by_depth)
                .collect()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_levels_follow_what_the_engine_declares() {
        let skill = "Skill Level type spin min 0 max 3";
        for (options, names) in [
            (
                vec![
                    skill,
                    "Level type combo default None var None var Easy var Hard",
                ],
                "Easy,Hard",
            ),
            (
                vec![skill, "UCI_Elo type spin min 1000 max 1600"],
                "Elo 1000,Elo 1100,Elo 1200,Elo 1300,Elo 1400,Elo 1500,Elo 1600",
            ),
            (vec![skill], "Skill 0,Skill 1,Skill 2,Skill 3"),
            (vec![], "Depth 1,Depth 2,Depth 3,Depth 4,Depth 6,Depth 8"),
        ] {
            let parse = |it| Declaration::parse(format!("option name {it}").as_bytes()).unwrap();
            let declared: Vec<_> = options.into_iter().map(parse).collect();
            let levels = levels(&declared, Limit::MoveTime(MOVE_TIME));
            assert_eq!(
                levels
                    .into_iter()
                    .map(|it| it.name)
                    .collect::<Vec<_>>()
                    .join(","),
                names
            );
        }
    }
}
