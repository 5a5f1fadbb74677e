use super::*;
use crate::testing::script;

fn finder(folder: &Path) -> ToolFinder {
    ToolFinder {
        search_path: vec![folder.to_owned()],
        ..ToolFinder::new(folder, CancellationToken::new())
    }
}

#[test]
fn versions_are_read_from_the_usual_banners() {
    for (banner, version) in [
        ("GNU Make 4.3", Some("4.3")),
        ("g++-12 (Debian 12.2.0-14+deb12u1) 12.2.0", Some("12.2.0")),
        ("gcc (Ubuntu 9.4.0-1~20.04) 9.4.1 20210601", Some("9.4.1")),
        ("Debian clang version 14.0.6-12", Some("14.0.6")),
        ("rustc 1.97.0-nightly (0a1b2c 2026-05-01)", Some("1.97.0")),
        ("go version go1.22.1 linux/amd64", Some("1.22.1")),
        ("0.14.0-dev.2+abc", Some("0.14.0")),
        ("openjdk 17.0.15 2025-04-15", Some("17.0.15")),
        ("javac 21", Some("21")),
        ("No such version.", None),
    ] {
        assert_eq!(dotted_version(banner), version, "{banner}");
    }
}

#[test]
fn only_tools_that_work_are_listed() {
    let folder = tempfile::tempdir().unwrap();
    script(folder.path(), "g++-12", "echo 'g++-12 (X 1.0) 12.2.0'");
    script(folder.path(), "go", "[ $1 = version ] && echo go1.22");
    script(folder.path(), "gcc-ar", "echo 2.40");
    script(
        folder.path(),
        "cargo",
        "echo 'rustup 1.28 has no toolchain'; exit 1",
    );
    let versions = finder(folder.path()).detect(&[]).versions();
    let expected = [("g++-12", "12.2.0"), ("go", "1.22")];
    assert_eq!(versions, expected.map(|(a, b)| (a.into(), b.into())).into());
}

#[test]
fn a_wrapper_script_is_asked_every_time() {
    let folder = tempfile::tempdir().unwrap();
    script(folder.path(), "cc", "cat \"$0.version\"");
    for version in ["1.0", "2.0"] {
        fs::write(folder.path().join("cc.version"), version).unwrap();
        assert_eq!(finder(folder.path()).detect(&[]).versions()["cc"], version);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_plain_tool_is_asked_again_only_when_its_file_changes() {
    let folder = tempfile::tempdir().unwrap();
    let real = ToolFinder::new(folder.path(), CancellationToken::new()).locate(&[]);
    let make = folder.path().join("make");
    fs::copy(&real["make"], &make).unwrap();
    let finder = finder(folder.path());
    let version = || finder.detect(&[]).versions()["make"].clone();
    let true_version = version();

    let planted = finder
        .read_cache()
        .into_keys()
        .map(|key| (key, "0.1".into()));
    finder.write_cache(&planted.collect()).unwrap();
    assert_eq!(version(), "0.1");

    fs::copy(&real["make"], folder.path().join("upgrade")).unwrap();
    fs::rename(folder.path().join("upgrade"), make).unwrap();
    assert_eq!(version(), true_version);
}
