//! Limits on memory, processes and files, and workers that must not start.

use std::process::Command;

use super::rig::{Rig, built_by, output_of};
use crate::support::{Running, word};

/// Compiles a program that holds this much until the sandbox has had ample time to see it.
fn resource_hog(processes: u32, megabytes: u32, seconds: u32) -> String {
    format!(
        "cc -DPROCESSES={processes} -DMEGABYTES={megabytes} -DSECONDS={seconds} resource_hog.c -o $EXE"
    )
}

#[test]
fn a_program_over_a_limit_is_killed_and_told_why_and_one_within_it_is_not() {
    let rig = Rig::new();
    let Some(_worker) = rig.worker("--memory 200") else {
        return;
    };
    let as_build = |compile| format!("{compile} && ./$EXE && echo sur''vived; false");
    let cases = [
        (as_build(resource_hog(2, 50, 2)), "survived"),
        (
            as_build(resource_hog(3, 90, 120)),
            "using over 200 MB of memory",
        ),
        (
            as_build(resource_hog(600, 0, 120)),
            "having over 576 processes",
        ),
        (resource_hog(1, 250, 120), "using over 200 MB of memory"),
        (
            "truncate -s 1G sparse && exit 7".to_owned(),
            "exit status: 7",
        ),
        (
            "truncate -s 5G sparse || echo ref''used".to_owned(),
            "refused",
        ),
    ];
    for (number, (command, expected)) in cases.iter().enumerate() {
        let files = [
            ("elomill.toml", &*built_by(command)),
            ("resource_hog.c", include_str!("resource_hog.c")),
        ];
        let line = rig.project(&format!("case-{number}"), &files);
        let report = output_of(
            &rig.team
                .workspace
                .run(&format!("{line} --startup-timeout 120")),
        );
        assert!(report.contains(expected), "{command}\n{report}");
    }
}

#[test]
fn a_data_folder_that_confined_programs_could_read_is_refused() {
    let rig = Rig::new();
    let Some(_worker) = rig.worker("") else {
        return;
    };
    let refusal = |flags| {
        Running::start(rig.worker_command(flags))
            .finish()
            .with_code(2)
    };
    refusal("--allow-read .").saying("which builds and engines may read");
    refusal("--allow-read nowhere").saying("cannot find nowhere");
}

#[test]
#[cfg(target_os = "linux")]
fn without_landlock_a_worker_starts_only_when_told_to() {
    let rig = Rig::new();
    let workspace = &rig.team.workspace;
    let source = workspace.write("old_kernel.c", include_str!("old_kernel.c"));
    let mut compile = Command::new("sh");
    let program = workspace.path("old-kernel");
    compile.args(["-c", &format!("cc {} -o {}", word(source), word(&program))]);
    Running::start(compile).finish().with_code(0);

    let start = |flags| {
        let worker = rig.worker_command(flags);
        let mut command = Command::new(&program);
        command.arg(worker.get_program()).args(worker.get_args());
        command.args(["--token", &rig.team.worker_token]);
        command
            .current_dir(workspace.path(""))
            .env_remove("ELOMILL_NO_SANDBOX");
        Running::start(command)
    };
    let refusal = start("").finish().with_code(2);
    refusal.saying("cannot confine").saying("--no-sandbox");
    assert_eq!(start("--no-sandbox").wait_for("; sandbox: "), "none");
}
