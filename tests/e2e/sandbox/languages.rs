//! Each language's toolchain under confinement. A toy shows that it ran by failing to start.

use std::process::Command;

use super::rig::{Rig, built_by, output_of, start_worker};
use crate::support::{Running, word};

const SIGN: &str = "the answer is 42";

/// Tests a project on a confined worker, with the file that `elomill init` writes for it.
fn assert_runs(rig: &Rig, worker: Command, files: &[(&str, &str)]) {
    let Some(_worker) = start_worker(worker) else {
        return;
    };
    let workspace = &rig.team.workspace;
    let line = rig.project("toy", files);
    let mut init = workspace.command("init");
    init.current_dir(workspace.path("toy"));
    Running::start(init).finish().with_code(0);
    let report = output_of(&workspace.run(&line));
    assert!(report.contains(SIGN), "{report}");
}

fn assert_runs_anywhere(files: &[(&str, &str)]) {
    let rig = Rig::new();
    assert_runs(&rig, rig.worker_command(""), files);
}

#[test]
#[ignore = "needs cmake"]
fn cmake_builds_and_the_engine_is_told_from_its_tests() {
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(toy C)\n\
                 add_executable(toy toy.c)\nadd_executable(unit_tests tests.c)";
    let toy = "#include <stdio.h>\nint main(void) { fprintf(stderr, \"the answer is %d\", 42); }";
    assert_runs_anywhere(&[
        ("engine/CMakeLists.txt", lists),
        ("engine/toy.c", toy),
        ("engine/tests.c", "int main(void) {}"),
    ]);
}

#[test]
#[ignore = "needs go and python3"]
fn go_fetches_its_modules_before_it_builds() {
    let rig = Rig::new();
    let workspace = &rig.team.workspace;
    let manifest = "module example.com/answer\n";
    let versions = "proxy/example.com/answer/@v";
    workspace.write(&format!("{versions}/v1.0.0.mod"), manifest);
    workspace.write(
        &format!("{versions}/v1.0.0.info"),
        r#"{"Version":"v1.0.0"}"#,
    );
    let code = "package answer\nconst Answer = 42\n";
    workspace.write("example.com/answer@v1.0.0/answer.go", code);
    let zip =
        "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z: z.write(sys.argv[2])";
    let mut python = Command::new("python3");
    python.args(["-c", zip, &format!("{versions}/v1.0.0.zip")]);
    python.arg("example.com/answer@v1.0.0/answer.go");
    python.current_dir(workspace.path(""));
    Running::start(python).finish().with_code(0);

    let proxy = workspace.path("proxy");
    let mut worker = rig.worker_command(&format!("--allow-read {}", word(&proxy)));
    worker.env("GOPROXY", format!("file://{}", proxy.display()));
    let main = "package main\nimport \"example.com/answer\"\n\
                func main() { println(\"the answer is\", answer.Answer) }";
    let sums = "example.com/answer v1.0.0 h1:XO2NzleL3eLTKVJ9rXhv78YMpDtVyVB/7TZzccdE1Hs=\n\
                example.com/answer v1.0.0/go.mod h1:QV43khtHRzNVh3F7u15i+VOifze9KTpE2sLh+7gYVDA=\n";
    let files = [
        (
            "go.mod",
            "module toy\ngo 1.18\nrequire example.com/answer v1.0.0\n",
        ),
        ("go.sum", sums),
        ("cmd/toy/main.go", main),
    ];
    assert_runs(&rig, worker, &files);
}

#[test]
#[ignore = "needs a JDK"]
fn java_runs_as_proposed() {
    let main = "package toy;\npublic class Main { public static void main(String[] words) {\n\
                System.err.println(\"the answer is \" + Answer.get()); } }";
    let answer = "package toy;\nclass Answer { static int get() { return 42; } }";
    assert_runs_anywhere(&[("src/toy/Main.java", main), ("src/toy/Answer.java", answer)]);
}

#[test]
#[ignore = "needs python3"]
fn python_runs_as_proposed() {
    assert_runs_anywhere(&[
        ("main.py", "import sys, talk\nsys.exit(talk.LINE)"),
        ("talk.py", "LINE = f'id name Toy: the answer is {6 * 7}'"),
    ]);
}

#[test]
#[ignore = "needs the .NET 9 SDK"]
fn dotnet_runs_as_proposed() {
    let project = "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><OutputType>Exe</OutputType>\
                   <TargetFramework>net9.0</TargetFramework></PropertyGroup></Project>";
    // Its bench ends in an exception, since there is no line to read.
    let main = "System.Console.ReadLine().Trim();\n\
                System.Console.Error.WriteLine($\"the answer is {6 * 7}\");";
    assert_runs_anywhere(&[("Toy/Toy.csproj", project), ("Toy/Main.cs", main)]);
}

#[test]
fn only_a_dotnet_build_may_read_about_itself_and_about_nothing_else() {
    let rig = Rig::new();
    let Some(worker) = rig.worker("") else {
        return;
    };
    let (other, secret) = (worker.id(), word(rig.team.workspace.write("secret", "x")));
    let settings = built_by(&format!(
        "for file in /proc/self/maps /proc/self/environ /proc/{other}/cmdline \
         /proc/self/../{other}/cmdline /proc/self/task/../../{other}/stat {secret}; \
         do cat $file >/dev/null 2>&1 && printf y || printf n; done; cut -d: -f1 /etc/passwd; false"
    ));
    for (name, file, expected) in [
        ("dotnet", "Toy.csproj", "ynnnnnbuilder\n"),
        ("other", "toy.c", "nnnnnn"),
    ] {
        let report = output_of(&rig.test(name, &[("elomill.toml", &settings), (file, "")]));
        assert!(report.contains(expected), "{report}");
    }
}
