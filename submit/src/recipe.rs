//! Working out how a source is built.

mod files;
mod find;
mod stockfish;

use std::path::{Path, PathBuf};

use elomill_model::Tool;
use elomill_proto::internal::{Product, is_aside, is_cpp};
use elomill_proto::{BuildTool, RelativePath};

use super::project::{BuildSettings, PROJECT_FILE};
use super::source::Source;
use super::{SettingError, SubmitError, labels, os};
pub use files::{Files, likeliest, word};
use find::CARGO_MANIFEST;
pub use find::{Kind, find};

/// Windows needs the extension, which does no harm elsewhere.
const GO_OUTPUT: &str = "engine.exe";

/// How to build a source, and what a worker needs for it.
#[derive(Debug)]
pub struct Recipe {
    pub folder: RelativePath,
    pub tool: BuildTool,
    pub needs: Vec<Tool>,
    /// Whether the build is told of a chosen compiler.
    pub takes_compiler: bool,
    /// Whether its files show that a network would be ignored.
    pub ignores_network: bool,
    /// What was a guess.
    pub warnings: Vec<String>,
    /// Networks that git ignores, to be sent from the working tree.
    pub networks_beside: Vec<PathBuf>,
    /// Networks that the build will have to download.
    pub downloads: Vec<PathBuf>,
}

impl Recipe {
    /// Follows `elomill.toml`, or else the source's own build file.
    pub fn detect(source: &Source<'_>, compiler: Option<&String>) -> Result<Self, SubmitError> {
        let settings = &source.project.build;
        let root = settings.folder.clone().unwrap_or_default();
        if settings.folder.is_some() && !source.has(&root) {
            return Err(source.unbuildable(format!(
                "it has no folder {}; correct `folder` under [build] in {PROJECT_FILE}",
                root.display()
            )));
        }
        let mut recipe = if settings.command.is_some() || settings.run.is_some() {
            Self::new(&root, own_command(source, settings)?, &[])?
        } else {
            Self::of_build_file(source, &root, compiler.or(settings.compiler.as_ref()))?
        };
        recipe.needs.splice(..0, source.project.tools.clone());
        Ok(recipe)
    }

    fn new(folder: &Path, tool: BuildTool, needs: &[&str]) -> Result<Self, SubmitError> {
        Ok(Self {
            folder: RelativePath::new(os::portable(folder))?,
            tool,
            needs: (needs.iter().map(|name| name.parse())).collect::<Result<_, _>>()?,
            takes_compiler: false,
            ignores_network: false,
            warnings: Vec::new(),
            networks_beside: Vec::new(),
            downloads: Vec::new(),
        })
    }

    fn of_build_file(
        source: &Source<'_>,
        root: &Path,
        compiler: Option<&String>,
    ) -> Result<Self, SubmitError> {
        let read = |path: &Path| source.read(path).ok().flatten();
        let files = Files::new(source.paths(), &read);
        let binary = source.project.build.binary.as_deref();
        let refuse = |problem| source.unbuildable(problem);
        let (kind, file) = find(&files, root, binary.is_some()).map_err(refuse)?;
        let folder = file.parent().unwrap_or(root);
        let mut recipe = match kind {
            Kind::Cargo => {
                let binary = binary.map(str::to_owned);
                return Self::new(folder, BuildTool::Cargo { binary }, &["cargo"]);
            }
            Kind::Go => {
                let (command, guess) = go_command(&files, folder, binary).map_err(refuse)?;
                let tool = custom(command, Product::Named(GO_OUTPUT))?;
                return Ok(Self {
                    ignores_network: true,
                    warnings: Vec::from_iter(guess),
                    ..Self::new(folder, tool, &["go>=1.18"])?
                });
            }
            Kind::CMake => {
                let product = binary.map_or(Product::Found, Product::Named);
                let tool = custom(cmake_command(compiler), product)?;
                let is_script = |it: &&Path| {
                    it.ends_with("CMakeLists.txt") || it.extension().is_some_and(|it| it == "cmake")
                };
                let mut scripts = files.under(folder).filter(is_script);
                Self {
                    ignores_network: !scripts
                        .any(|it| files.text(&folder.join(it)).contains("EVALFILE")),
                    ..Self::new(folder, tool, &["cmake"])?
                }
            }
            Kind::Make | Kind::PlainMake if binary.is_some() => {
                return Err(refuse(format!(
                    "{PROJECT_FILE} sets `binary`, but a Makefile is told its output's name by \
                     EXE=. Remove `binary`, or add the `command` that produces it"
                )));
            }
            Kind::Make | Kind::PlainMake => {
                Self::of_makefile(source, &files, folder, &files.text(&file), compiler)?
            }
        };
        recipe.takes_compiler = true;
        let compiler = compiler.map(|name| compiler_tool(name));
        recipe.needs.extend(compiler.transpose()?);
        Ok(recipe)
    }

    fn of_makefile(
        source: &Source<'_>,
        files: &Files,
        folder: &Path,
        makefile: &str,
        compiler: Option<&String>,
    ) -> Result<Self, SubmitError> {
        let mut needs = vec!["make"];
        needs.extend(files.has(&folder.join(CARGO_MANIFEST)).then_some("cargo"));
        let Some(command) = stockfish::command(makefile, compiler) else {
            let compiler = compiler.cloned();
            return Self::new(folder, BuildTool::Make { compiler }, &needs);
        };
        let binary = (!makefile.contains("EXE")).then(|| Product::Found.to_binary());
        let binary = binary.transpose()?;
        let mut recipe = Self::new(folder, BuildTool::Custom { command, binary }, &needs)?;
        recipe.ignores_network = !makefile.contains("EVALFILE");
        let networks = stockfish::missing_networks(files, folder).into_iter();
        (recipe.networks_beside, recipe.downloads) =
            networks.partition(|path| source.has_beside(path));
        Ok(recipe)
    }
}

fn custom(command: String, product: Product) -> Result<BuildTool, SubmitError> {
    let binary = Some(product.to_binary()?);
    Ok(BuildTool::Custom { command, binary })
}

fn own_command(source: &Source<'_>, settings: &BuildSettings) -> Result<BuildTool, SubmitError> {
    let command = settings.command.as_deref().unwrap_or("exit 0").to_owned();
    match (&settings.binary, &settings.run) {
        (Some(_), Some(_)) => Err(source.unbuildable(format!(
            "{PROJECT_FILE} sets both `binary` and `run`; keep the one that starts the engine"
        ))),
        (Some(path), None) => custom(command, Product::Named(path)),
        (None, Some(line)) => custom(command, Product::Run(line)).map_err(|_| {
            source.unbuildable(format!(
                "`run` in {PROJECT_FILE} must be one short line, with no `..` in a path"
            ))
        }),
        (None, None) => Ok(BuildTool::Custom {
            command,
            binary: None,
        }),
    }
}

/// This and Go's command mean the same to `sh` and to `cmd`.
fn cmake_command(compiler: Option<&String>) -> String {
    let choice = compiler.map_or(String::new(), |name| {
        let language = if is_cpp(name) { "CXX" } else { "C" };
        format!(" -DCMAKE_{language}_COMPILER={name}")
    });
    format!(
        "cmake -S . -B elomill-build -DCMAKE_BUILD_TYPE=Release{choice} && \
         cmake --build elomill-build --config Release"
    )
}

/// Builds the package `chosen`, or else the engine's among the module's programs. With the command
/// comes a warning if that was a guess.
fn go_command(
    files: &Files,
    module: &Path,
    chosen: Option<&str>,
) -> Result<(String, Option<String>), String> {
    let sources = files.with_extension(module, "go");
    let programs = sources.filter_map(|path| {
        let text = files.text(&module.join(path));
        let is_program = text.contains("\nfunc main()") && !text.contains("build ignore");
        Some((path.parent().filter(|_| is_program)?, text))
    });
    let programs: Vec<_> = programs.collect();
    let has_rival = |package| {
        programs
            .iter()
            .any(|(it, _)| *it != package && !is_aside(it))
    };
    let packages = chosen.map_or_else(
        || likeliest(programs.iter().cloned()),
        |path| vec![Path::new(path)],
    );
    let remedy = format!("set `binary` under [build] in {PROJECT_FILE} to the engine's package");
    match packages[..] {
        [] => Err(format!("its Go module has no `func main()`; {remedy}")),
        [package] => match word(&Path::new(".").join(package)) {
            // Go would otherwise ask git about any repository around the worker's data folder.
            Some(word) => Ok((
                format!("go build -buildvcs=false -o {GO_OUTPUT} {word}"),
                (chosen.is_none() && has_rival(package)).then(|| format!("of the Go module's programs, {word} is taken for the engine; to be sure, {remedy}")),
            )),
            None => Err(format!(
                "{} cannot be the name of a Go package; {remedy}",
                labels::listed([package])
            )),
        },
        _ => Err(format!(
            "its Go module has several programs ({}); {remedy}",
            labels::listed(packages)
        )),
    }
}

fn compiler_tool(name: &str) -> Result<Tool, SettingError> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+-._".contains(c);
    let tool = name.parse().ok().filter(|_| name.chars().all(is_plain));
    tool.ok_or_else(|| {
        let problem = format!("{name:?} is not the name of a program, such as g++ or clang");
        SettingError::new("compiler", problem)
    })
}
