//! The commands that are worked out for `CMake`, Go and Stockfish, and those that `init` proposes.

use elomill_arena::Side::{Base, Dev};
use elomill_proto::{BlobStore, BuildTool, Capability, internal::Product};
use elomill_submit::{NewProject, Placement, WorkRequest, prepare};

use crate::fixture::{Folder, MAKEFILE, Prepared, assert_mentions};

const STOCKFISH: &str = "EXE = stockfish\nNOW := $(shell date +%H:%M)\nifeq ($(ARCH),)\n  ARCH = native\nendif\n\
    .PHONY: help\nhelp:\n\t@echo x86-64-modern\nbuild: net\n\t$(MAKE) all\n";
const GO_TOOL: &str = "package main\nfunc main() { reduce() }";
const GO_ENGINE: &str = "package main\nfunc main() { uci.Run() }";

fn command(test: &Prepared) -> &str {
    match &test.build(Dev).tool {
        BuildTool::Custom { command, .. } => command,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_go_module_builds_the_program_that_speaks_uci() {
    let repo = Folder::repository(&[
        ("go.mod", ""),
        ("makefile", "release:\n\tgo build ./...\n"),
        ("cmd/book/main.go", GO_TOOL),
        ("cmd/toy/main.go", GO_ENGINE),
        ("cmd/tuner/main.go", GO_ENGINE),
    ]);
    assert!(command(&repo.prepare(&[])).ends_with(" ./cmd/toy"));
    assert!(repo.prepare(&[]).warns("./cmd/toy is taken for the engine"));
    repo.write("cmd/twin/main.go", GO_ENGINE);
    assert_mentions(&repo.refusal(&[]), &["cmd/toy, cmd/twin", "`binary`"]);
    repo.write("elomill.toml", "[build]\nbinary = 'cmd/twin'");
    assert!(command(&repo.prepare(&[])).ends_with(" ./cmd/twin"));

    let odd = Folder::repository(&[("go.mod", ""), ("$(true)/main.go", GO_ENGINE)]);
    assert_mentions(&odd.refusal(&[]), &["$(true) cannot be the name"]);
}

#[test]
fn stockfishs_makefile_is_given_a_target_and_what_its_release_needs() {
    let repo = Folder::repository(&[("src/Makefile", STOCKFISH)]);
    assert!(command(&repo.prepare(&[])).ends_with(" build EXE=$EXE"));
    let with_clang = repo.prepare(&[("compiler", "clang++-19")]);
    assert!(command(&with_clang).ends_with(" COMP=clang CXX=clang++-19"));
    assert!(!with_clang.warns("no effect"));
    repo.write("src/Makefile", STOCKFISH.replace("ARCH = native", ""));
    assert!(command(&repo.prepare(&[])).ends_with(" ARCH=x86-64-modern"));

    for start in [MAKEFILE, "$(EXE): main.o\n", ".DEFAULT_GOAL := build\n"] {
        repo.write("src/Makefile", format!("{start}{STOCKFISH}"));
        let tool = BuildTool::Make { compiler: None };
        assert_eq!(repo.prepare(&[]).build(Dev).tool, tool, "{start}");
    }
}

#[test]
fn stockfishs_networks_are_sent_if_they_lie_beside_it_or_else_downloaded() {
    let (big, small) = ("src/nn-0123456789ab.nnue", "src/nn-ba9876543210.nnue");
    let header = [big, small].map(|path| format!("#define Name \"{}\"\n", &path[4..]));
    let repo = Folder::repository(&[
        ("src/Makefile", STOCKFISH),
        ("src/evaluate.h", &header.concat()),
        (".gitignore", "*.nnue"),
    ]);
    repo.write(big, "big");
    repo.write("src/nn-000000000000.nnue", "unused");
    let test = repo.prepare_remote(&[]);
    assert!(test.build(Dev).needs_network);
    assert!(test.warns(&format!("downloads {small}, so only workers with")));
    assert!(!repo.prepare(&[]).warns("downloads"));

    repo.write(small, "small");
    let test = repo.prepare_remote(&[]);
    assert!(!test.build(Base).needs_network && !test.warns("downloads"));
    assert_eq!(test.names(Base)[3..], [big, small]);
    assert_eq!(test.spec.origins.dev.bench, Some(1000));
}

#[test]
fn only_workers_that_can_are_asked_to_find_or_run_an_engine() {
    let repo = Folder::repository(&[("CMakeLists.txt", "")]);
    for (settings, expected, is_new) in [
        ("", Product::Found, true),
        ("binary = 'bin\\toy'", Product::Named("bin/toy"), false),
        ("run = 'java Toy'", Product::Run("java Toy"), true),
    ] {
        repo.write("elomill.toml", format!("[build]\n{settings}"));
        let folder = tempfile::tempdir().unwrap();
        let blobs = BlobStore::open(folder.path()).unwrap();
        let settings = repo.settings(&[("repo", ".")]);
        let work = prepare(WorkRequest::Test, settings, Placement::Remote, &blobs, None);
        let needs = work.unwrap().0.needs_of_coordinator();
        assert_eq!(needs.contains(&Capability::UnnamedEngines), is_new);
        let BuildTool::Custom { binary, .. } = repo.prepare(&[]).build(Dev).tool.clone() else {
            panic!("it is no custom build");
        };
        assert_eq!(Product::of(&binary.unwrap()), expected);
    }
}

#[test]
fn init_proposes_what_each_language_needs() {
    let uci = "print('id name Toy\\nuciok')";
    let program = "<OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework>";
    let named = format!("{program}<AssemblyName>toy</AssemblyName><PackageReference />");
    for (files, lines) in [
        (
            &[
                ("toy/build.zig", ""),
                ("toy/build.zig.zon", "  .url = \"x\""),
            ][..],
            &["folder = \"toy\"", "binary = \"*\"", "needs-network = true"][..],
        ),
        (
            &[
                ("Board/Board.csproj", program),
                ("My Toy/Toy.csproj", &named),
                ("My Toy/Uci.cs", uci),
            ],
            &[
                r#"command = "dotnet build \"My Toy/Toy.csproj\" "#,
                "run = \"dotnet out/toy.dll\"",
                "needs-network = true",
                "tools = [\"dotnet>=8.0\"]",
            ],
        ),
        (
            &[
                ("src/a/b/Toy.java", "package a.b;\nvoid main( UciLoop"),
                ("src/a/Viewer.java", "package a;\nvoid main("),
            ],
            &["run = \"java -XX:+UseSerialGC -cp src a.b.Toy\""],
        ),
        (
            &[
                ("Makefile", "lint:\n\truff check\n"),
                ("main.py", "import chess\nfrom talk import talk"),
                ("talk.py", uci),
                ("play.py", "if __name__ == '__main__': pass"),
            ],
            &[
                "command = \"python3 -m pip install --target . chess\"",
                "run = \"python3 -u main.py\"",
            ],
        ),
        (
            &[("src/toy/__init__.py", ""), ("src/toy/__main__.py", uci)],
            &["folder = \"src\"", "run = \"python3 -u -m toy.__main__\""],
        ),
        (&[("Makefile", MAKEFILE), ("toy.py", uci)], &["#run ="]),
        (&[("$(true).py", uci)], &["#run ="]),
    ] {
        let text = NewProject::starter(&Folder::repository(files).path.join("elomill.toml")).text;
        for line in lines {
            assert!(text.contains(&format!("\n{line}")), "{line} in {text}");
        }
    }
}
