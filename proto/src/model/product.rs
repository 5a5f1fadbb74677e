//! Which file a custom build's engine is. Internal to Elomill.
//!
//! `BuildTool` is closed, so the ways that release 0.1.0 lacks are spelled in its `binary`.

use std::path::Path;

use super::{Build, BuildTool, Program, RelativePath, Setup};
use crate::Invalid;

const FOUND: &str = "*";
const RUN_PREFIX: &str = "run:";

/// Words in the names of a project's side programs and their folders, less any plural's `s`.
const ASIDE: &str = "bench benche benchmark datagen dep doc example extern external legacy old perft \
    script test tester testing third thirdparty tool train trainer training tune tuner tuning \
    unittest vendor";

/// What the `binary` of a custom build says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product<'a> {
    /// This file.
    Named(&'a str),
    /// The one executable that the build has made.
    Found,
    /// What this command line starts.
    Run(&'a str),
}

impl<'a> Product<'a> {
    /// Reads a `binary`.
    pub fn of(binary: &'a RelativePath) -> Self {
        match binary.as_ref().to_str().unwrap_or_default() {
            FOUND => Self::Found,
            text => (text.strip_prefix(RUN_PREFIX)).map_or(Self::Named(text), Self::Run),
        }
    }

    /// Spells it as a `binary`.
    pub fn to_binary(self) -> Result<RelativePath, Invalid> {
        RelativePath::new(match self {
            Self::Named(path) => path.replace('\\', "/"),
            Self::Found => FOUND.to_owned(),
            Self::Run(line) => format!("{RUN_PREFIX}{line}"),
        })
    }
}

impl Setup {
    /// Whether a build's engine is other than a named file.
    #[doc(hidden)]
    pub fn has_unnamed_engine(&self) -> bool {
        [&self.engines.dev, &self.engines.base]
            .iter()
            .any(|engine| {
                matches!(&engine.program, Program::Build(Build {
                tool: BuildTool::Custom { binary: Some(binary), .. },
                ..
            }) if !matches!(Product::of(binary), Product::Named(_)))
            })
    }
}

/// Whether a path within a project is, by its name, for tests, tools or the like.
pub fn is_aside(path: &Path) -> bool {
    let text = path.to_string_lossy().to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.any(|word| {
        ASIDE
            .split(' ')
            .any(|aside| word.strip_suffix('s').unwrap_or(word) == aside)
    })
}

/// Whether a compiler of this name is one for C++.
pub fn is_cpp(compiler: &str) -> bool {
    compiler.contains("++") || compiler.ends_with("icpx")
}
