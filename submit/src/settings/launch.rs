//! The settings that say how an engine is started.

use std::collections::BTreeMap;
use std::path::PathBuf;

use elomill_model::add_new;
use elomill_proto::Launch;

use super::parse::once;
use crate::os;

/// Those of one side, or of both.
#[derive(Clone, Debug, Default)]
pub struct LaunchSettings {
    pub args: Option<Vec<String>>,
    /// The text, which names a folder of a source, and the folder here that it names otherwise.
    pub dir: Option<(String, PathBuf)>,
    pub env: BTreeMap<String, String>,
    pub files: Vec<PathBuf>,
    pub skip_bench: Option<bool>,
}

impl LaunchSettings {
    /// Variables and files add up, and the rest is replaced.
    pub fn over(&self, lower: &Self) -> Self {
        let (own, mut all) = (self.clone(), lower.clone());
        all.env.extend(own.env);
        all.files.retain(|file| !own.files.contains(file));
        add_new(&mut all.files, own.files);
        Self {
            args: own.args.or(all.args),
            dir: own.dir.or(all.dir),
            skip_bench: own.skip_bench.or(all.skip_bench),
            ..all
        }
    }

    pub fn set_args(&mut self, text: &str) -> Result<(), String> {
        once(
            &mut self.args,
            os::split_words(text).ok_or("it has an open quote")?,
        )
    }

    pub fn add_file(&mut self, path: PathBuf) -> Result<(), String> {
        let mut others = self.files.iter().filter(|&other| *other != path);
        if let Some(other) = others.find(|other| other.file_name() == path.file_name()) {
            return Err(format!(
                "{} has the same name, so only one could arrive",
                other.display()
            ));
        }
        add_new(&mut self.files, [path]);
        Ok(())
    }

    pub fn add_variable(&mut self, text: &str) -> Result<(), String> {
        let (name, value) = (text.split_once('='))
            .ok_or_else(|| format!("{text:?} is not of the form NAME=VALUE"))?;
        let (name, value) = (name.trim(), value.trim());
        Launch::check_variable(name).map_err(|error| error.why().to_owned())?;
        if *self.env.entry(name.to_owned()).or_insert(value.to_owned()) != value {
            return Err(format!("{name} is given two values; keep one"));
        }
        Ok(())
    }
}
