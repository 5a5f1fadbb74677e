//! Refs, working trees and patches.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::{env, process::Command};

use elomill_arena::Side::{Base, Dev};
use elomill_proto::Digest;

use crate::fixture::{Folder, MAKEFILE, assert_mentions, contents, utf16};

#[test]
fn the_working_tree_is_taken_as_it_is_and_equals_its_commit() {
    let repo = Folder::repository(&[
        ("Makefile", MAKEFILE),
        ("main.c", "one\n"),
        ("gone.c", ""),
        (".gitignore", "*.o\n"),
        (".gitattributes", "main.c export-ignore\n"),
    ]);
    let long = format!("{}/-ü x.c", "deep".repeat(40));
    repo.write("main.c", "two\n");
    repo.write("main.o", "ignored");
    repo.write(&long, "new");
    repo.write_executable("run.sh", "");
    symlink("main.c", repo.path.join("link")).unwrap();
    fs::remove_file(repo.path.join("gone.c")).unwrap();

    let edited = repo.prepare(&[]);
    let names = [
        ".gitattributes",
        ".gitignore",
        "Makefile",
        &long,
        "link@",
        "main.c",
        "run.sh*",
    ];
    assert_eq!(edited.names(Dev), names);
    assert_eq!(edited.files(Dev)["main.c"], "two\n");
    assert_eq!(edited.files(Dev)["link@"], "main.c");
    assert_eq!(edited.files(Base)["main.c"], "one\n");
    assert_eq!(edited.spec.origins.dev.label, "main + edits");
    assert_eq!(edited.spec.origins.dev.bench, None);
    assert_eq!(edited.spec.origins.base.bench, Some(1000));
    assert_eq!(edited.spec.engine, "toy");
    assert_eq!(edited.warnings, [""; 0]);

    let commit = repo.commit("All\tof it\n\nbench: 2000");
    let committed = repo.prepare(&[("dev", &commit[..8]), ("base", "HEAD~1")]);
    assert_eq!(committed.build(Dev).snapshot, edited.build(Dev).snapshot);
    assert_eq!(committed.spec.origins.dev.commit, Some(commit));
    assert_eq!(committed.spec.origins.dev.bench, Some(2000));
    assert_eq!(committed.spec.name, "All of it");
}

#[test]
fn the_repository_is_left_byte_for_byte_as_it_was() {
    let repo = Folder::engine();
    repo.write("main.c", "staged\n");
    repo.git(&["add", "main.c"]);
    repo.write("main.c", "two\n");
    repo.write("../p.diff", repo.git(&["diff", "HEAD"]));
    repo.write("new.c", "");
    repo.write_executable(".git/hooks/post-index-change", "#!/bin/sh\ntouch hooked\n");
    let before = contents(&repo.path);
    let test = repo.prepare(&[("base-patch", "../p.diff")]);
    assert_eq!(test.files(Base)["main.c"], "two\n");
    assert_eq!(contents(&repo.path), before);
}

#[test]
fn the_variables_of_a_git_hook_are_ignored() {
    let other = Folder::empty();
    let output = Command::new(env::current_exe().unwrap())
        .arg("the_repository_is_left_byte_for_byte_as_it_was")
        .envs(["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"].map(|name| (name, &other.path)))
        .output()
        .unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["ok. 1 passed"]);
}

#[test]
fn a_sparse_checkout_gives_the_whole_source() {
    let repo = Folder::repository(&[("src/Makefile", MAKEFILE), ("nets/a", "")]);
    repo.git(&["sparse-checkout", "set", "src"]);
    assert!(!repo.path.join("nets").exists());
    assert_eq!(repo.prepare(&[]).names(Dev), ["nets/a", "src/Makefile"]);
}

#[test]
fn base_is_where_dev_left_the_main_branch_even_if_origin_is_behind() {
    let repo = Folder::engine().cloned();
    let fork = repo.commit("Not pushed");
    repo.git(&["switch", "-qc", "ideas/lmr"]);
    repo.write("main.c", "lmr\n");
    repo.commit("Reduce");
    repo.git(&["switch", "-q", "main"]);
    repo.commit("Later");
    let test = repo.prepare(&[("dev", "ideas/lmr")]);
    assert_eq!(test.spec.origins.base.commit, Some(fork));
    assert_eq!(test.spec.origins.base.label, "merge base with main");
    assert_eq!(test.spec.name, "ideas/lmr");
}

#[test]
fn a_repository_with_no_main_branch_needs_a_base() {
    let repo = Folder::engine();
    repo.git(&["branch", "-m", "trunk"]);
    assert_mentions(&repo.refusal(&[]), &["`base`", "main or master"]);
    assert_eq!(repo.cloned().prepare(&[]).spec.origins.base.label, "trunk");
}

#[test]
fn refs_are_found_in_a_clone_a_linked_work_tree_and_at_a_url() {
    let origin = Folder::engine();
    origin.git(&["switch", "-qc", "ideas/lmr"]);
    origin.write("src/lmr.c", "lmr\n");
    let commit = origin.commit("Reduce");
    origin.git(&["tag", "-am", "A tag", "v1"]);
    origin.git(&["switch", "-q", "--detach"]);
    let request = origin.commit("Proposed");
    origin.git(&["update-ref", "refs/pull/7/head", &request]);
    origin.git(&["switch", "-q", "main"]);
    origin.git(&["worktree", "add", "-q", "../linked", "ideas/lmr"]);
    let (clone, url) = (origin.cloned(), origin.url());
    let dev_of = |flags| clone.prepare(flags).spec.origins.dev.commit.unwrap();

    assert_eq!(dev_of(&[("dev", "ideas/lmr")]), commit);
    for name in ["ideas/lmr", "origin/ideas/lmr", "v1", &commit[..7]] {
        let test = clone.prepare(&[("repo", &url), ("dev", name)]);
        assert_eq!(test.spec.origins.dev.commit.as_ref(), Some(&commit));
        assert_eq!(test.names(Base), ["Makefile", "main.c"]);
    }
    let proposed = [("repo", url.as_str()), ("dev", "pull/7/head")];
    assert_eq!(dev_of(&proposed), request);
    let linked = origin.prepare(&[("repo", "../linked/src")]);
    assert_eq!(linked.names(Dev), ["Makefile", "main.c", "src/lmr.c"]);
}

#[test]
fn a_wrong_ref_or_repository_is_explained() {
    let repo = Folder::engine();
    repo.git(&["branch", "null-move"]);
    let refusal = repo.refusal(&[("dev", "nul-move")]);
    assert_mentions(&refusal, &["`dev`", "did you mean `null-move`?"]);
    assert_mentions(&repo.refusal(&[("base", "master")]), &["mean `main`?"]);
    repo.git(&["branch", "-m", "master"]);
    assert_mentions(&repo.refusal(&[("base", "main")]), &["mean `master`?"]);
    repo.git(&["branch", "-m", "main"]);
    for name in [
        "--all",
        "--output=written",
        "^main",
        "main..null-move",
        "main:main.c",
    ] {
        assert_mentions(
            &repo.refusal(&[("base", name)]),
            &["no branch, tag or commit"],
        );
    }
    assert_mentions(
        &Folder::empty().refusal(&[]),
        &["not a git repository", "dev-cmd"],
    );
    for url in [
        &format!("{}-absent", repo.url()),
        "ext::true",
        "--upload-pack=true:",
    ] {
        assert_mentions(&repo.refusal(&[("repo", url)]), &["cannot clone"]);
    }
    let unborn = Folder::empty();
    unborn.git(&["init", "-q"]);
    assert_mentions(&unborn.refusal(&[]), &["no commit"]);
}

#[test]
fn a_patch_applies_however_it_was_saved() {
    let repo = Folder::engine();
    repo.write("main.c", "twö\n");
    repo.write("new.c", "new\n");
    repo.commit("Change");
    let diff = repo.git(&["diff", "HEAD~1"]);
    let crlf = diff.replace('\n', "\r\n");
    for bytes in [
        diff.clone().into_bytes(),
        diff.trim_end().into(),
        format!("\u{FEFF}{diff}").into_bytes(),
        utf16(&crlf),
        crlf.into_bytes(),
        repo.git(&["diff", "--no-prefix", "HEAD~1"]).into_bytes(),
        repo.git(&["format-patch", "-1", "--stdout"]).into_bytes(),
    ] {
        repo.write("../my idea.patch", bytes);
        let test = repo.prepare(&[
            ("dev", "HEAD~1"),
            ("dev-patch", "../my idea.patch"),
            ("base", "HEAD"),
        ]);
        assert_eq!(test.files(Dev), test.files(Base));
        assert_eq!(test.spec.origins.dev.bench, None);
        assert_eq!(test.spec.name, "my idea");
    }
}

#[test]
fn a_patch_keeps_the_line_ends_of_a_crlf_source() {
    let repo = Folder::repository(&[("Makefile", MAKEFILE), ("main.c", "a\r\nb\r\n")]);
    repo.write("main.c", "a\r\nc\r\n");
    let diff = repo.git(&["diff"]);
    for text in [diff.replace("\r\n", "\n").replace('\n', "\r\n"), diff] {
        repo.write("../p.diff", text);
        let test = repo.prepare(&[("base-patch", "../p.diff")]);
        assert_eq!(test.files(Base)["main.c"], "a\r\nc\r\n");
    }
}

#[test]
fn a_patch_that_does_not_apply_is_refused_in_gits_words() {
    let repo = Folder::engine();
    repo.write("main.c", "two\n");
    repo.write("../p.diff", repo.git(&["diff"]));
    let flags = [("dev-patch", "../p.diff")];
    assert_mentions(
        &repo.refusal(&flags),
        &["`dev-patch`", "has the change already"],
    );
    repo.write("main.c", "three\n");
    assert_mentions(&repo.refusal(&flags), &["main.c:1", "Make it again"]);
    repo.write("../p.diff", "");
    assert_mentions(&repo.refusal(&flags), &["does not apply"]);
    assert_mentions(&repo.refusal(&[("dev-patch", "absent")]), &["cannot read"]);
}

#[test]
fn equal_sides_and_travelling_files_are_warned_of() {
    let repo = Folder::engine();
    assert!(
        repo.prepare(&[])
            .warns("the same source with the same settings")
    );
    assert_eq!(repo.prepare(&[("dev-option", "Hash=32")]).warnings, [""; 0]);
    assert_eq!(repo.prepare(&[("dev-nodes", "100")]).warnings, [""; 0]);
    repo.write("notes.txt", "");
    let local = repo.prepare(&[]);
    assert!(local.warns("apart from untracked files (notes.txt)"));
    assert!(!local.warns("to the server"));
    assert!(
        repo.prepare_remote(&[])
            .warns("server with dev's source: notes.txt")
    );
}

#[test]
fn a_source_over_the_limit_names_its_largest_files() {
    let repo = Folder::engine();
    let sparse = File::create(repo.path.join("games.bin")).unwrap();
    sparse.set_len(600 << 20).unwrap();
    assert_mentions(
        &repo.refusal(&[]),
        &["512 MiB", "games.bin (600 MiB)", ".gitignore"],
    );
}

#[test]
fn a_file_in_git_lfs_travels_if_it_was_downloaded() {
    let name = Digest::of("weights").to_string();
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 7\n");
    let repo = Folder::repository(&[
        ("Makefile", MAKEFILE),
        (".gitattributes", "*.nnue filter=lfs\n"),
        ("a.nnue", &pointer),
    ]);
    let flags = [("dev", "main")];
    assert!(repo.prepare(&flags).warns("LFS pointers for a.nnue"));
    let stored = format!(".git/lfs/objects/{}/{}/{name}", &name[..2], &name[2..4]);
    repo.write(&stored, "weights");
    assert_eq!(repo.prepare(&flags).files(Dev)["a.nnue"], "weights");
}

#[test]
fn a_patch_never_costs_a_file_whose_name_git_distrusts() {
    let repo = Folder::repository(&[("Makefile", MAKEFILE), ("main.c", "a\n")]);
    repo.write("git~1/a", "kept");
    repo.git(&["-c", "core.protectNTFS=false", "add", "."]);
    repo.git(&["-c", "core.protectNTFS=false", "commit", "-m", "Add"]);
    repo.write("main.c", "b\n");
    repo.write("../p.diff", repo.git(&["diff"]));
    let refusal = repo.refusal(&[
        ("dev", "HEAD"),
        ("base", "HEAD"),
        ("dev-patch", "../p.diff"),
    ]);
    assert_mentions(&refusal, &["refuses the name `git~1/a`"]);
}

#[test]
fn object_files_of_an_earlier_build_are_left_out() {
    let repo = Folder::engine();
    repo.write("search.o", "stale");
    repo.write("new.c", "");
    let names = repo.prepare(&[]).names(Dev);
    assert!(names.contains(&"new.c".into()) && !names.contains(&"search.o".into()));
}
