//! What follows from the table of settings.

use std::fmt::Write;
use std::{env, fs};

use elomill_submit::{FormSettings, KEYS, Key, Scope, ValueKind, Workflow};
use strum::VariantArray;

use crate::fixture::executables;

const REFERENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings-reference.md");
const INTRODUCTION: &str = "\
<!-- Written from submit/src/settings/table.rs by: UPDATE_DOCS=1 cargo test reference_page -->
# Settings reference

Each setting is a flag and a key of a test file. [Settings](settings.md) says how they combine, and
how values are written.

*Commands* lists those that take the setting; the others refuse it. *Also in* names the other places
that take it: an engine's [`elomill.toml`](settings.md#elomilltoml), a *new* test or a *clone* in
the [API](api.md), and a later *stage* of a [chain](series.md#chains).
";

/// Its help without the default, and the default.
fn help_and_default(key: &Key) -> (&'static str, &'static str) {
    let parts = key
        .help
        .strip_suffix(']')
        .and_then(|it| it.split_once(" [default: "));
    parts.map_or((key.help, ""), |(help, default)| {
        (help, default.trim_matches('"'))
    })
}

fn row(key: &Key) -> String {
    let value = match key.value {
        ValueKind::Switch => "A switch".to_owned(),
        ValueKind::One(value) => format!("`{value}`"),
        ValueKind::Repeatable(value) => format!("`{value}`, repeatable"),
    };
    let takers = Workflow::VARIANTS.iter().filter(|it| it.takes(key));
    let mut takers: Vec<_> = takers.map(ToString::to_string).collect();
    if takers.len() == Workflow::VARIANTS.len() {
        takers = vec!["all".to_owned()];
    }
    let scopes = key.scopes.iter().map(|scope| match scope {
        Scope::Project => "`elomill.toml`",
        Scope::Form => "new",
        Scope::Cloned => "clone",
        Scope::Stage => "stage",
    });
    let (name, scopes) = (
        format!("`{}`", key.name),
        scopes.collect::<Vec<_>>().join(", "),
    );
    let (help, default) = help_and_default(key);
    let cells = [&name, &value, help, default, &takers.join(", "), &scopes];
    format!(
        "| {} |\n",
        cells.map(|it| it.replace('|', "\\|")).join(" | ")
    )
}

#[test]
fn the_reference_page_is_up_to_date() {
    let mut page = INTRODUCTION.to_owned();
    for keys in KEYS.chunk_by(|a, b| a.heading == b.heading) {
        let columns = "| Setting | Value | Meaning | Default | Commands | Also in |";
        writeln!(
            page,
            "\n## {}\n\n{columns}\n|---|---|---|---|---|---|",
            keys[0].heading
        )
        .unwrap();
        page.extend(keys.iter().map(row));
    }
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(REFERENCE, &page).unwrap();
    }
    assert!(
        fs::read_to_string(REFERENCE).unwrap() == page,
        "run `UPDATE_DOCS=1 cargo test reference_page`"
    );
}

#[test]
fn a_stated_default_gives_the_same_test_as_leaving_the_setting_out() {
    let (folder, both) = executables();
    let test = |flags: &[_]| {
        let settings = folder
            .settings(flags)
            .over(folder.settings(&[("seed", "1")]));
        let placement = elomill_submit::Placement::Local;
        let mut spec = folder
            .try_prepare(settings.over(both.clone()), placement)
            .unwrap()
            .spec;
        // An option that was typed is refused where its default would be adjusted, and so is marked.
        for side in elomill_arena::Side::BOTH {
            for option in &mut spec.setup.engines[side].options {
                option.origin = elomill_arena::OptionOrigin::Default;
            }
        }
        spec
    };
    let mut checked = 0;
    for key in Scope::Cloned.keys() {
        let default = help_and_default(key).1;
        let is_prose = ["book", "name", "reference-nps", "seed"].contains(&key.name);
        if !default.is_empty() && !is_prose {
            assert_eq!(test(&[(key.name, default)]), test(&[]), "{}", key.name);
            checked += 1;
        }
    }
    assert!(checked >= 15, "{checked}");
}

#[test]
fn a_form_takes_no_path_and_has_no_field_that_it_would_refuse() {
    for key in KEYS {
        let is_in_form = key.scopes.contains(&Scope::Form);
        let value = format!("{:?}", key.value);
        let is_path = ["FILE", "FOLDER", "PATH", "PROGRAM"]
            .iter()
            .any(|it| value.contains(it));
        // A form gives the parameters themselves, and a repository by its URL or its name.
        let is_no_path_there = ["params", "dev-repo", "base-repo"].contains(&key.name);
        assert!(
            !(is_in_form && is_path) || key.file_kind().is_some() || is_no_path_there,
            "{}",
            key.name
        );
        let needs_form = key.field.is_some() || key.scopes.contains(&Scope::Cloned);
        assert!(
            is_in_form || !needs_form,
            "{} needs the scope Form",
            key.name
        );
        let refusal = FormSettings::read(&[(key.name, "8")], Vec::new()).err();
        let is_refused = refusal.is_some_and(|it| it.problem().contains("no such setting here"));
        assert_eq!(is_refused, !is_in_form, "{}", key.name);
    }
}
