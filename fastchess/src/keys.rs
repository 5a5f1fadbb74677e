//! The keys of the flags that take `key=value`.

use anyhow::{Context, Result, bail, ensure};

use crate::settings::{Book, BookFormat, Draw, Entrant, Epd, Hypotheses, Log, Pgn, Resign};
use crate::values::{choice, parse, seconds, time_control};

pub const UNKNOWN: &str = "there is no such key; -help lists the keys";

impl Entrant {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let limit = &mut self.limit;
        match key {
            "cmd" => self.cmd = value.into(),
            "name" => self.name = value.into(),
            "dir" => self.dir = value.into(),
            "args" => self.args = value.into(),
            "tc" => {
                // A margin that came first is kept, although fastchess forgets it.
                let timemargin = limit.tc.timemargin;
                limit.tc = time_control(value)?;
                limit.tc.timemargin = timemargin;
            }
            "st" => limit.tc.fixed_time = seconds(value)?,
            "timemargin" => limit.tc.timemargin = parse(value)?,
            "nodes" => limit.nodes = parse(value)?,
            "plies" | "depth" => limit.plies = parse(value)?,
            "restart" => {
                ensure!(
                    matches!(value, "on" | "off"),
                    "{value:?} is not one of on, off"
                );
                self.restart = value == "on";
            }
            "proto" => ensure!(value == "uci", "only uci is supported"),
            _ => {
                let name = key.strip_prefix("option.").context(UNKNOWN)?;
                self.options.push((name.into(), value.into()));
            }
        }
        Ok(())
    }
}

impl Book {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "file" => {
                self.file = value.into();
                let extension = value.rsplit('.').next().unwrap_or_default();
                self.format = choice(extension).unwrap_or(self.format);
            }
            "format" => {
                ensure!(
                    matches!(value, "epd" | "pgn"),
                    "{value:?} is not one of epd, pgn"
                );
                self.format = choice::<BookFormat>(value)?;
            }
            "order" => self.order = choice(value)?,
            "plies" => self.plies = parse(value)?,
            "start" => self.start = parse::<std::num::NonZeroUsize>(value)?.get(),
            "policy" => ensure!(value == "round", "only round is supported"),
            _ => bail!(UNKNOWN),
        }
        Ok(())
    }
}

impl Pgn {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "file" => self.file = value.into(),
            "append" => self.append_file = parse(value)?,
            "notation" => self.notation = choice(value)?,
            "match_line" => self.additional_lines_rgx.push(value.into()),
            "nodes" => self.track_nodes = parse(value)?,
            "seldepth" => self.track_seldepth = parse(value)?,
            "nps" => self.track_nps = parse(value)?,
            "hashfull" => self.track_hashfull = parse(value)?,
            "tbhits" => self.track_tbhits = parse(value)?,
            "timeleft" => self.track_timeleft = parse(value)?,
            "latency" => self.track_latency = parse(value)?,
            "pv" => self.track_pv = parse(value)?,
            "min" => self.min = parse(value)?,
            _ => bail!(UNKNOWN),
        }
        Ok(())
    }
}

impl Epd {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "file" => self.file = value.into(),
            "append" => self.append_file = parse(value)?,
            _ => bail!(UNKNOWN),
        }
        Ok(())
    }
}

impl Hypotheses {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.enabled = true;
        match key {
            "elo0" => self.elo0 = parse(value)?,
            "elo1" => self.elo1 = parse(value)?,
            "alpha" => self.alpha = parse(value)?,
            "beta" => self.beta = parse(value)?,
            "model" => self.model = value.into(),
            _ => bail!(UNKNOWN),
        }
        Ok(())
    }
}

impl Draw {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.enabled = true;
        match key {
            "movenumber" => self.move_number = parse(value)?,
            "movecount" => self.move_count = parse(value)?,
            "score" => self.score = parse(value)?,
            _ => bail!(UNKNOWN),
        }
        Ok(())
    }
}

impl Resign {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.enabled = true;
        match key {
            "movecount" => self.move_count = parse(value)?,
            "score" => self.score = parse(value)?,
            "twosided" => self.twosided = parse(value)?,
            _ => bail!(UNKNOWN),
        }
        Ok(())
    }
}

impl Log {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "file" => self.file = value.into(),
            "level" => self.level = choice(value)?,
            "append" => self.append_file = parse(value)?,
            "compress" => self.compress = parse(value)?,
            "realtime" => self.realtime = parse(value)?,
            "engine" => self.engine_coms = parse(value)?,
            _ => bail!(UNKNOWN),
        }
        Ok(())
    }
}
