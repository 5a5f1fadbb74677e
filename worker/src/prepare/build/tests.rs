use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::{num::NonZeroU32, process::Command};

use elomill_proto::{Digest, RelativePath, SandboxLevel, internal::Machine};
use tokio_util::sync::CancellationToken;

use super::{environment::TIME_LIMIT, *};
use crate::prepare::{cache::Cache, tree::Tree};
use crate::testing::script;
use crate::{launch::Job, machine::ToolFinder};

const MAKE: BuildTool = BuildTool::Make { compiler: None };
const CARGO: BuildTool = BuildTool::Cargo { binary: None };
const MANIFEST: &str = "[package]\nname = 'tiny'\nversion = '0.1.0'\nedition = '2021'\n";

/// A worker's data folder, below a folder that a test may turn into a project.
struct Fixture {
    root: tempfile::TempDir,
    data: PathBuf,
    machine: Machine,
    build: Build,
    evalfile: Option<PathBuf>,
    cancel: CancellationToken,
}

impl Fixture {
    fn new(data: &str, tool: BuildTool) -> Self {
        let root = tempfile::tempdir().unwrap();
        let data = dunce::canonicalize(root.path()).unwrap().join(data);
        fs::create_dir(&data).unwrap();
        Self {
            root,
            data,
            machine: Machine {
                name: "test".into(),
                platform: "any".into(),
                cpu: "any".into(),
                cpu_features: BTreeSet::new(),
                cores: NonZeroU32::MIN,
                memory_mb: 1,
                tools: BTreeMap::new(),
                local: false,
                sandbox: SandboxLevel::None,
                allows_build_network: false,
                only_engines: Vec::new(),
                preferred_engines: Vec::new(),
            },
            build: Build {
                snapshot: Digest::of(""),
                folder: RelativePath::default(),
                tool,
                needs_network: false,
                network: None,
            },
            evalfile: None,
            cancel: CancellationToken::new(),
        }
    }

    fn builder(&self) -> Builder<'_> {
        Builder {
            side: Side::Dev,
            build: &self.build,
            evalfile: self.evalfile.as_deref(),
            machine: &self.machine,
            sandbox: None,
            cancel: &self.cancel,
        }
    }

    /// Builds `files`, and returns what the engine prints.
    fn build(&self, files: &[(&str, &str)]) -> Result<String, Failure> {
        let snapshot = self.data.join("snapshot");
        fs::write(&snapshot, unpack::tests::archive(files)).unwrap();
        let cache = Cache::open(self.data.join("cache"), 0).unwrap();
        let key = Digest::of_file(&snapshot).unwrap();
        let make = |draft: &Path| run(&self.builder(), &snapshot, "tiny-exe", draft);
        let engine = cache.get(key, "engine", &self.cancel, make)?;
        let mut output = String::new();
        let (program, folder) = locate(engine.path()).unwrap();
        let job = Job::new(program, &folder, TIME_LIMIT);
        let read = &mut |line: &str| output.push_str(line);
        self.builder().run(job, Some(read))?;
        Ok(output)
    }

    fn refusal(&self, files: &[(&str, &str)]) -> String {
        let failure = self.build(files).unwrap_err();
        assert_eq!(
            (failure.kind, failure.side),
            (FailureKind::Build, Some(Side::Dev))
        );
        failure.message
    }
}

fn custom(command: &str, binary: Option<&str>) -> BuildTool {
    BuildTool::Custom {
        command: command.into(),
        binary: binary.map(|path| RelativePath::new(path.into()).unwrap()),
    }
}

#[test]
fn make_follows_the_contract_in_a_data_folder_with_spaces() {
    let compiler = Some("cc -DCHOSEN=1".into());
    let mut fixture = Fixture::new("my data", BuildTool::Make { compiler });
    fixture.build.folder = RelativePath::new("src".into()).unwrap();
    fixture.evalfile = Some(fixture.data.join("best net.nnue"));
    fs::write(fixture.evalfile.as_ref().unwrap(), "42").unwrap();
    let makefile = "EXE = other\nCC = false\n$(EXE): $(CURDIR)/main.c $(EVALFILE)\n\
                    \t$(CC) -DNET=`cat $(EVALFILE)` $< -o $@\n";
    let main = "#include <stdio.h>\nint main(void) { printf(\"%d %d\", CHOSEN, NET); return 0; }";
    let output = fixture.build(&[("src/Makefile", makefile), ("src/main.c", main)]);
    assert_eq!(output.unwrap(), "1 42");
}

#[test]
fn a_cpp_compiler_is_passed_as_cxx() {
    let compiler = Some("clang++-17".into());
    let fixture = Fixture::new("data", BuildTool::Make { compiler });
    let makefile = "all:\n\tprintf '#!/bin/sh\\necho $(CXX)' > $(EXE)\n";
    assert_eq!(
        fixture.build(&[("Makefile", makefile)]).unwrap(),
        "clang++-17"
    );
}

#[test]
fn cargo_ignores_an_enclosing_workspace_and_picks_the_default_binary() {
    let fixture = Fixture::new("data", CARGO);
    fs::write(fixture.root.path().join("Cargo.toml"), "[workspace]\n").unwrap();
    let output = fixture.build(&[
        ("Cargo.toml", &format!("{MANIFEST}default-run = 'tiny'")),
        ("src/main.rs", "fn main() { print!(\"engine\") }"),
        ("src/bin/a-tuner.rs", "fn main() {}"),
    ]);
    assert_eq!(output.unwrap(), "engine");
}

#[test]
fn cargo_ignores_an_enclosing_projects_settings_and_explains_an_error() {
    let fixture = Fixture::new("data", CARGO);
    let settings = fixture.root.path().join(".cargo");
    fs::create_dir(&settings).unwrap();
    fs::write(settings.join("config.toml"), "not even TOML").unwrap();
    let main = "fn main() { no_such_function() }";
    let message = fixture.refusal(&[("Cargo.toml", MANIFEST), ("src/main.rs", main)]);
    assert!(
        message.contains("cannot find function `no_such_function`"),
        "{message}"
    );
}

#[test]
fn several_binaries_with_no_default_are_named() {
    let mut artifacts = Artifacts::default();
    for (kind, name) in [("bin", "engine"), ("bin", "tuner"), ("example", "demo")] {
        let target = serde_json::json!({ "kind": [kind], "name": name });
        artifacts.read(&serde_json::json!({ "target": target, "executable": "/x" }).to_string());
    }
    artifacts.read("not JSON");
    let cause = artifacts.choose(String::new).unwrap_err();
    assert!(cause.ends_with(": engine, tuner"), "{cause}");
}

#[test]
fn a_build_does_not_see_a_repository_around_the_data_folder() {
    let command = "git rev-parse --git-dir || cp engine.sh $EXE";
    let fixture = Fixture::new("data", custom(command, None));
    let mut git = Command::new("git");
    git.args(["init", "-q"]).arg(fixture.root.path());
    assert!(git.env_remove("GIT_DIR").status().unwrap().success());
    let output = fixture.build(&[("engine.sh", "#!/bin/sh\necho alone")]);
    assert_eq!(output.unwrap(), "alone");
}

#[test]
fn a_custom_command_may_name_its_binary() {
    let tool = custom("mkdir out && cp engine.sh out/e", Some("out/e"));
    let output = Fixture::new("data", tool).build(&[("engine.sh", "#!/bin/sh\necho custom")]);
    assert_eq!(output.unwrap(), "custom");
}

#[test]
fn the_engine_is_the_one_program_that_the_build_made() {
    let make = |names: &str| {
        format!("for n in {names}; do echo \"#!/bin/sh\necho $n\" > $n; chmod +x $n; done")
    };
    let found = |names| Fixture::new("data", custom(&make(names), Some("*")));
    for names in ["toy", "libtoy.so.1 perft toy unit_tests", "toy toy-gui"] {
        assert_eq!(found(names).build(&[("main.c", "")]).unwrap(), "toy");
    }
    assert_eq!(
        found("toy toy-uci").build(&[("main.c", "")]).unwrap(),
        "toy-uci"
    );
    for (names, cause) in [
        ("gen genesis", "executables: gen, genesis"),
        ("Testarossa bot", "Testarossa, bot"),
        ("a.so", "no executable"),
    ] {
        let message = found(names).refusal(&[("main.c", "")]);
        assert!(message.contains(cause) && message.contains("`binary`"));
    }
    let files = [
        ("Makefile", "all:\n\tcp toy.sh toy && chmod +x toy\n"),
        ("toy.sh", "#!/bin/sh\necho plain"),
    ];
    assert_eq!(Fixture::new("data", MAKE).build(&files).unwrap(), "plain");
}

#[test]
fn a_command_line_may_start_the_engine() {
    let tool = custom("echo echo ran > made", Some("run:sh made"));
    let output = Fixture::new("my data", tool).build(&[("main.c", "")]);
    assert_eq!(output.unwrap(), "ran");
}

#[test]
fn an_engine_finds_its_files_from_its_working_folder_and_from_its_own_path() {
    let command = "mkdir out && cp engine.sh out/e && echo b > out/made && ln -s $PWD/weights link";
    let engine = "#!/bin/sh\ncat weights made link ../top; cd \"${0%/*}\"; cat weights made";
    for data in ["data", "my data"] {
        let mut fixture = Fixture::new(data, custom(command, Some("out/e")));
        fixture.build.folder = RelativePath::new("src".into()).unwrap();
        let files = [
            ("src/engine.sh", engine),
            ("src/weights", "a"),
            ("top", "c"),
        ];
        assert_eq!(fixture.build(&files).unwrap(), "abacab");
    }
}

#[test]
fn cargo_leaves_the_source_where_it_was_compiled_and_no_intermediate_files() {
    let main = r#"fn main() {
        let beside = std::env::current_exe().unwrap().with_file_name("weights");
        let compiled = concat!(env!("CARGO_MANIFEST_DIR"), "/weights");
        for path in [beside, compiled.into(), "weights".into()] {
            print!("{}", std::fs::read_to_string(path).unwrap());
        }
    }"#;
    let fixture = Fixture::new("data", CARGO);
    let files = [
        ("Cargo.toml", MANIFEST),
        ("src/main.rs", main),
        ("weights", "a"),
    ];
    assert_eq!(fixture.build(&files).unwrap(), "aaa");
    let kept: Vec<_> = Tree::read(&fixture.data).unwrap().paths().collect();
    let has = |end: &str| kept.iter().any(|path| path.ends_with(end));
    assert!(has("release/tiny") && !has("deps") && !has(".fingerprint"));
}

#[test]
fn failures_name_the_side_the_cause_and_the_remedy() {
    let mut fixture = Fixture::new("data", MAKE);
    let message = fixture.refusal(&[("Makefile", "all:\n\t@seq 5000; exit 7\n")]);
    for part in [
        "dev did not build",
        "`make -j1 EXE=tiny-exe`",
        "exit status: 2",
        "5000",
        "fix",
    ] {
        assert!(message.contains(part), "{message}");
    }
    assert!(message.len() < 2000);

    let message = fixture.refusal(&[("Makefile", "all:\n\ttouch fixed-name\n")]);
    assert!(message.contains("no file `tiny-exe`") && message.contains("$(EXE)"));

    fixture.build.folder = RelativePath::new("src".into()).unwrap();
    assert!(
        fixture
            .refusal(&[("Makefile", "")])
            .contains("no folder `src`")
    );
}

#[test]
fn the_key_changes_with_all_that_shapes_the_engine() {
    let mut fixture = Fixture::new("data", MAKE);
    let compiler = script(&fixture.data, "mycc", "echo mycc 1.0");
    let tools = ToolFinder::new(&fixture.data, CancellationToken::new());
    let detect = || tools.detect(&[compiler.to_str().unwrap()]);
    let toolchain = detect();
    let mut keys = BTreeSet::from([fixture.builder().key(&toolchain).unwrap()]);

    fixture.machine.name = "renamed".into();
    assert!(keys.contains(&fixture.builder().key(&toolchain).unwrap()));
    script(&fixture.data, "mycc", "echo mycc 1.1");
    assert!(keys.insert(fixture.builder().key(&detect()).unwrap()));

    let changes: [fn(&mut Fixture); 7] = [
        |fixture| fixture.build.snapshot = Digest::of("other"),
        |fixture| fixture.build.folder = RelativePath::new("src".into()).unwrap(),
        |fixture| fixture.build.tool = CARGO,
        |fixture| fixture.machine.cpu = "other".into(),
        |fixture| fixture.machine.cpu_features = ["avx2".to_owned()].into(),
        |fixture| fixture.evalfile = Some(script(&fixture.data, "net", "first")),
        |fixture| fixture.evalfile = Some(script(&fixture.data, "net", "second")),
    ];
    for change in changes {
        change(&mut fixture);
        assert!(keys.insert(fixture.builder().key(&toolchain).unwrap()));
    }
}
