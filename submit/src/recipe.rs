//! Working out how a source is built.

use std::path::{Path, PathBuf};

use elomill_model::Tool;
use elomill_proto::{BuildTool, RelativePath};

use super::project::PROJECT_FILE;
use super::source::Source;
use super::{SettingError, SubmitError, os};

/// In the order in which make looks for them.
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const CARGO_MANIFEST: &str = "Cargo.toml";

/// How to build a source, and what a worker needs for it.
#[derive(Debug)]
pub struct Recipe {
    pub folder: RelativePath,
    pub tool: BuildTool,
    pub needs: Vec<Tool>,
}

impl Recipe {
    /// Follows `elomill.toml`, or else a Makefile, or else `Cargo.toml`.
    pub fn detect(source: &Source<'_>, compiler: Option<&String>) -> Result<Self, SubmitError> {
        let (folder, tool) = find_build(source, compiler)?;
        let mut needs = source.project.tools.clone();
        match &tool {
            BuildTool::Make { compiler } => {
                needs.push("make".parse()?);
                if source.has(&folder.join(CARGO_MANIFEST)) {
                    needs.push("cargo".parse()?);
                }
                if let Some(name) = compiler {
                    needs.push(compiler_tool(name)?);
                }
            }
            BuildTool::Cargo { .. } => needs.push("cargo".parse()?),
            BuildTool::Custom { .. } => {}
        }
        Ok(Self {
            folder: RelativePath::new(String::from_utf8_lossy(&os::path_to_bytes(&folder)).into())?,
            tool,
            needs,
        })
    }
}

/// Whether a folder has a file that a build could start from.
pub fn has_build_file(folder: &Path) -> bool {
    let mut names = MAKEFILES.iter().chain([&CARGO_MANIFEST]);
    names.any(|name| folder.join(name).is_file())
}

fn find_build(
    source: &Source<'_>,
    compiler: Option<&String>,
) -> Result<(PathBuf, BuildTool), SubmitError> {
    let settings = &source.project.build;
    let root = settings.folder.clone().unwrap_or_default();
    if settings.folder.is_some() && !source.has(&root) {
        return Err(source.unbuildable(format!(
            "it has no folder {}; correct `folder` under [build] in {PROJECT_FILE}",
            root.display()
        )));
    }
    let binary = settings.binary.clone();
    if let Some(command) = settings.command.clone() {
        let binary = binary.map(|path| RelativePath::new(path.replace('\\', "/")));
        let binary = binary.transpose()?;
        return Ok((root, BuildTool::Custom { command, binary }));
    }
    let has_manifest = source.has(&root.join(CARGO_MANIFEST));
    match find_makefile(source, &root)? {
        Some(makefile) if binary.is_none() && (makefile.may_take_exe || !has_manifest) => {
            let compiler = compiler.or(settings.compiler.as_ref()).cloned();
            Ok((makefile.folder, BuildTool::Make { compiler }))
        }
        _ if has_manifest => Ok((root, BuildTool::Cargo { binary })),
        Some(_) => Err(source.unbuildable(format!(
            "{PROJECT_FILE} sets `binary`, but a Makefile is told its output's name by EXE=. \
             Remove `binary`, or add the `command` that produces it"
        ))),
        None => Err(source.unbuildable(format!(
            "there is no Makefile in ./{0} or ./{1}, and no {CARGO_MANIFEST}. Add one, or set \
             `folder` or `command` under [build] in {PROJECT_FILE}, or give ready executables by \
             `dev-cmd` and `base-cmd`",
            root.display(),
            root.join("src").display()
        ))),
    }
}

struct Makefile {
    folder: PathBuf,
    /// False for one that builds no engine, such as one for the documentation.
    may_take_exe: bool,
}

fn find_makefile(source: &Source<'_>, root: &Path) -> Result<Option<Makefile>, SubmitError> {
    let mut found = Vec::new();
    for folder in [root.to_owned(), root.join("src")] {
        let mut paths = MAKEFILES.iter().map(|name| folder.join(name));
        if let Some(path) = paths.find(|path| source.has(path)) {
            let may_take_exe = source.read(&path)?.is_none_or(|bytes| {
                let text = String::from_utf8_lossy(&bytes);
                let hands_on = text.contains("$(MAKE)") || text.contains("include ");
                text.contains("EXE") || hands_on
            });
            found.push(Makefile {
                folder,
                may_take_exe,
            });
        }
    }
    Ok(found
        .into_iter()
        .min_by_key(|makefile| !makefile.may_take_exe))
}

fn compiler_tool(name: &str) -> Result<Tool, SettingError> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+-._".contains(c);
    let tool = name.parse().ok().filter(|_| name.chars().all(is_plain));
    tool.ok_or_else(|| {
        let problem = format!("{name:?} is not the name of a program, such as g++ or clang");
        SettingError::new("compiler", problem)
    })
}
