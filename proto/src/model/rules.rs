//! Rules and time-outs on the wire.

use std::{num::NonZeroU32, time::Duration};

use elomill_arena::{DrawRule, ResignRule, Rules, Timeouts, Variant};

use crate::validate::positive;
use crate::{Invalid, v1};

impl TryFrom<v1::Rules> for Rules {
    type Error = Invalid;

    fn try_from(rules: v1::Rules) -> Result<Self, Invalid> {
        let resign = rules.resign.map(|rule| {
            Ok::<_, Invalid>(ResignRule {
                move_count: positive("move count for resigning", rule.move_count)?,
                score: rule.score,
            })
        });
        let draw = rules.draw.map(|rule| {
            Ok::<_, Invalid>(DrawRule {
                move_number: rule.move_number,
                move_count: positive("move count for a draw", rule.move_count)?,
                score: rule.score,
            })
        });
        Ok(Self {
            variant: if rules.chess960 {
                Variant::Chess960
            } else {
                Variant::Standard
            },
            resign: resign.transpose()?,
            draw: draw.transpose()?,
            max_moves: NonZeroU32::new(rules.max_moves),
        })
    }
}

impl From<Rules> for v1::Rules {
    fn from(rules: Rules) -> Self {
        Self {
            chess960: rules.variant == Variant::Chess960,
            resign: rules.resign.map(|rule| v1::rules::Resign {
                move_count: rule.move_count.get(),
                score: rule.score,
            }),
            draw: rules.draw.map(|rule| v1::rules::Draw {
                move_number: rule.move_number,
                move_count: rule.move_count.get(),
                score: rule.score,
            }),
            max_moves: rules.max_moves.map_or(0, NonZeroU32::get),
        }
    }
}

impl TryFrom<v1::Timeouts> for Timeouts {
    type Error = Invalid;

    fn try_from(timeouts: v1::Timeouts) -> Result<Self, Invalid> {
        let wait = |what, millis| {
            positive(what, millis)
                .map(|millis: NonZeroU32| Duration::from_millis(millis.get().into()))
        };
        Ok(Self {
            time_margin: Duration::from_millis(timeouts.time_margin_ms.into()),
            move_timeout: wait("move time-out", timeouts.move_timeout_ms)?,
            startup_timeout: wait("start-up time-out", timeouts.startup_timeout_ms)?,
        })
    }
}

impl From<Timeouts> for v1::Timeouts {
    fn from(timeouts: Timeouts) -> Self {
        let millis = |time: Duration| time.as_millis().try_into().unwrap_or(u32::MAX);
        Self {
            time_margin_ms: millis(timeouts.time_margin),
            move_timeout_ms: millis(timeouts.move_timeout),
            startup_timeout_ms: millis(timeouts.startup_timeout),
        }
    }
}
