//! How a worker gets an engine's executable.

use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use crate::validate::{line, optional_line, required};
use crate::{Digest, Invalid, v1};

/// One side's engine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Program {
    /// Built from source by each worker.
    Build(Build),
    /// Ready to run.
    Executable(Input),
}

/// A source snapshot and how to build it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Build {
    /// A zstd-compressed tar archive.
    pub snapshot: Digest,
    /// The folder of the snapshot in which to build.
    pub folder: RelativePath,
    /// What to run there.
    pub tool: BuildTool,
    /// The file that the build is given as `EVALFILE`.
    pub network: Option<Input>,
    /// Whether it downloads more than Cargo's and Go's dependencies.
    pub needs_network: bool,
}

/// The command that builds an engine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum BuildTool {
    /// `make -j EXE=<name>`, which produces `<name>`.
    Make {
        /// Passed as `CXX=` if it is a C++ compiler, or else as `CC=`.
        compiler: Option<String>,
    },
    /// `cargo build --release`.
    Cargo {
        /// The binary target, for a project with several.
        binary: Option<String>,
    },
    /// The project's own shell command, with `EXE` in its environment.
    Custom {
        /// Run by `sh -c`.
        command: String,
        /// The file that it produces, from the build folder; `$EXE` if none is named.
        binary: Option<RelativePath>,
    },
}

/// A file that a test needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Input {
    name: String,
    location: Location,
}

/// Where an [`Input`] is to be found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Location {
    /// In the coordinator's store.
    Blob(Digest),
    /// At an absolute path on the coordinator's own machine.
    Local(PathBuf),
}

/// A path that stays inside the folder that it starts from. The default is that folder itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RelativePath(String);

impl Program {
    /// Its path, if it is an executable that runs where it lies. Internal to Elomill.
    #[doc(hidden)]
    pub fn local_executable(&self) -> Option<&Path> {
        match self {
            Self::Executable(file) => match file.location() {
                Location::Local(path) => Some(path),
                Location::Blob(_) => None,
            },
            Self::Build(_) => None,
        }
    }
}

impl RelativePath {
    /// Refuses an absolute path, and one with `..` in it.
    pub fn new(path: String) -> Result<Self, Invalid> {
        let path = line("path", path)?;
        let mut parts = Path::new(&path).components();
        if parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            Ok(Self(path))
        } else {
            Err(Invalid::new(
                "path",
                format!("`{path}` leads out of the source"),
            ))
        }
    }
}

impl AsRef<Path> for RelativePath {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl Input {
    /// Refuses a name that is not a plain file name, and a path that is relative or not UTF-8.
    pub fn new(name: String, location: Location) -> Result<Self, Invalid> {
        let name = line("file name", name)?;
        if Path::new(&name).file_name() != Some(name.as_ref()) {
            return Err(Invalid::new(
                "file name",
                format!("`{name}` is not a plain name"),
            ));
        }
        if let Location::Local(path) = &location
            && (path.is_relative() || path.to_str().is_none())
        {
            let why = format!("`{}` is not an absolute path in UTF-8", path.display());
            return Err(Invalid::new("local file", why));
        }
        Ok(Self { name, location })
    }

    /// The file's name, which some builds and all tablebases depend on.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the file is.
    pub fn location(&self) -> &Location {
        &self.location
    }
}

impl TryFrom<v1::Input> for Input {
    type Error = Invalid;

    fn try_from(input: v1::Input) -> Result<Self, Invalid> {
        let location = match input.location {
            Some(v1::input::Location::Blob(digest)) => Location::Blob(digest.try_into()?),
            Some(v1::input::Location::LocalPath(path)) => Location::Local(path.into()),
            None => return Err(Invalid::new("file", "it has no location")),
        };
        Self::new(input.name, location)
    }
}

impl From<Input> for v1::Input {
    fn from(input: Input) -> Self {
        let location = match input.location {
            Location::Blob(digest) => v1::input::Location::Blob(digest.into()),
            Location::Local(path) => v1::input::Location::LocalPath(path.display().to_string()),
        };
        Self {
            name: input.name,
            location: Some(location),
        }
    }
}

impl TryFrom<v1::contestant::Program> for Program {
    type Error = Invalid;

    fn try_from(program: v1::contestant::Program) -> Result<Self, Invalid> {
        Ok(match program {
            v1::contestant::Program::Build(build) => Self::Build(Build {
                snapshot: build.snapshot.try_into()?,
                folder: RelativePath::new(build.folder)?,
                tool: required("build tool", build.tool)?,
                network: build.network.map(Input::try_from).transpose()?,
                needs_network: build.needs_network,
            }),
            v1::contestant::Program::Executable(input) => Self::Executable(input.try_into()?),
        })
    }
}

impl From<Program> for v1::contestant::Program {
    fn from(program: Program) -> Self {
        match program {
            Program::Build(build) => Self::Build(v1::Build {
                snapshot: build.snapshot.into(),
                folder: build.folder.0,
                tool: Some(build.tool.into()),
                network: build.network.map(Into::into),
                needs_network: build.needs_network,
            }),
            Program::Executable(input) => Self::Executable(input.into()),
        }
    }
}

impl TryFrom<v1::build::Tool> for BuildTool {
    type Error = Invalid;

    fn try_from(tool: v1::build::Tool) -> Result<Self, Invalid> {
        Ok(match tool {
            v1::build::Tool::Make(make) => Self::Make {
                compiler: optional_line("compiler", make.compiler)?,
            },
            v1::build::Tool::Cargo(cargo) => Self::Cargo {
                binary: optional_line("binary", cargo.binary)?,
            },
            v1::build::Tool::Custom(custom) => Self::Custom {
                command: custom.command,
                binary: custom.binary.map(RelativePath::new).transpose()?,
            },
        })
    }
}

impl From<BuildTool> for v1::build::Tool {
    fn from(tool: BuildTool) -> Self {
        match tool {
            BuildTool::Make { compiler } => Self::Make(v1::build::Make { compiler }),
            BuildTool::Cargo { binary } => Self::Cargo(v1::build::Cargo { binary }),
            BuildTool::Custom { command, binary } => Self::Custom(v1::build::Custom {
                command,
                binary: binary.map(|path| path.0),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_names_cannot_lead_out_of_their_folder() {
        for path in ["", ".", "src", "a/b c"] {
            assert!(RelativePath::new(path.into()).is_ok(), "{path}");
        }
        for path in ["/etc", "..", "src/../..", "a\nb"] {
            assert!(RelativePath::new(path.into()).is_err(), "{path}");
        }
        let blob = || Location::Blob(Digest::of(""));
        assert!(Input::new("net 1.nnue".into(), blob()).is_ok());
        for name in ["", ".", "..", "a/b", "a/", "/a"] {
            assert!(Input::new(name.into(), blob()).is_err(), "{name}");
        }
    }
}
