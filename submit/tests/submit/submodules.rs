//! Submodules, checked out or not.

use std::fs;

use elomill_arena::Side::{Base, Dev};

use crate::fixture::{Folder, assert_mentions};

/// An engine with the submodule `lib`, which has the submodule `inner`. The URLs are relative.
fn nested() -> [Folder; 3] {
    let relative = |to: &Folder| {
        let parent = to.path.parent().unwrap().file_name().unwrap();
        format!("../../{}/toy", parent.display())
    };
    let inner = Folder::repository(&[("inner.h", "recorded")]);
    let lib = Folder::repository(&[("lib.h", "recorded\n")]);
    lib.git(&["submodule", "add", "-q", &relative(&inner), "inner"]);
    lib.commit("Add inner");
    let engine = Folder::engine();
    engine.git(&[
        "submodule",
        "add",
        "-q",
        "--name",
        "a.b",
        &relative(&lib),
        "lib",
    ]);
    engine.git(&["submodule", "update", "-q", "--init", "--recursive"]);
    engine.commit("Add lib\n\nBench: 2000");
    inner.write("inner.h", "later");
    inner.commit("Move on");
    [engine, lib, inner]
}

#[test]
fn submodules_are_fetched_at_their_recorded_commits() {
    let [engine, _lib, _inner] = &nested();
    let checked_out = engine.prepare(&[]);
    assert_eq!(checked_out.files(Dev)["lib/inner/inner.h"], "recorded");
    assert_eq!(checked_out.spec.origins.dev.bench, Some(2000));
    for test in [
        engine.cloned().prepare(&[]),
        engine.prepare(&[("repo", &engine.url())]),
    ] {
        assert_eq!(test.build(Dev).snapshot, checked_out.build(Dev).snapshot);
    }
}

#[test]
fn edits_in_a_submodule_count_and_its_url_is_not_needed() {
    let [engine, ..] = nested();
    engine.write("lib/inner/inner.h", "edited");
    engine.write("lib/new.h", "");
    let test = engine.prepare_remote(&[]);
    assert_eq!(test.files(Dev)["lib/inner/inner.h"], "edited");
    assert_eq!(test.files(Base)["lib/inner/inner.h"], "recorded");
    assert_eq!(test.spec.origins.dev.bench, None);
    assert!(test.warns("lib/new.h"));

    engine.git(&["submodule", "deinit", "-f", "lib"]);
    assert_eq!(engine.prepare(&[]).files(Dev), test.files(Base));
}

#[test]
fn a_patch_reaches_into_a_submodule() {
    let [engine, ..] = nested();
    let diff = "--- a/lib/lib.h\n+++ b/lib/lib.h\n@@ -1 +1 @@\n-recorded\n+patched\n";
    engine.write("../p.diff", diff);
    let test = engine.prepare(&[("dev-patch", "../p.diff")]);
    assert_eq!(test.files(Dev)["lib/lib.h"], "patched\n");
}

#[test]
fn a_submodule_that_is_nowhere_is_an_error() {
    let [engine, lib, _inner] = &nested();
    fs::remove_dir_all(&lib.path).unwrap();
    let refusal = engine.cloned().refusal(&[]);
    assert_mentions(&refusal, &["submodule lib", "git submodule update"]);
}

#[test]
fn a_repository_from_elsewhere_cannot_name_a_folder_here() {
    let (engine, private) = (Folder::engine(), Folder::engine());
    private.commit("Private");
    engine.git(&["submodule", "add", "-q", private.text(), "lib"]);
    engine.commit("Add lib");
    let clone = engine.cloned();
    clone.git(&["remote", "set-url", "origin", "https://example.invalid/toy"]);
    assert_mentions(&clone.refusal(&[]), &["may not name a folder"]);
}

#[test]
fn an_untracked_repository_is_left_out_with_a_warning() {
    let engine = Folder::engine();
    engine.git(&["clone", "-q", ".", "copy"]);
    let test = engine.prepare(&[]);
    assert_eq!(test.names(Dev), ["Makefile", "main.c"]);
    assert!(test.warns("a repository of its own"));
}
