//! The bodies of a new test and a clone, which follow from the table of settings.

use elomill_submit::{ENTRANTS, KIND, Key, RANGE, Scope, Target, ValueKind, Workflow};
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::schemas::reference;
use crate::actions::SUBMISSION_KEY;

pub const NEW_TEST: &str = "NewTest";
/// Those that a clone takes.
pub const TEST_SETTINGS: &str = "TestSettings";
const VALUE: &str = "Value";

pub fn schemas() -> [(String, Value); 3] {
    let text = |help: &str| json!({"type": "string", "description": help});
    let mut settings = object(Scope::Cloned.keys());
    settings["properties"][SUBMISSION_KEY] =
        text("Any text. A request that is sent again with it gives the first one's test");

    let is_not_cloned = |key: &&Key| !key.scopes.contains(&Scope::Cloned);
    let mut source = object(Scope::Form.keys().filter(is_not_cloned));
    source["required"] = json!(["engine"]);
    source["properties"]["engine"] = text("A name from /engines");
    let kinds: Vec<_> = Workflow::VARIANTS.iter().map(ToString::to_string).collect();
    source["properties"][KIND] =
        json!({"type": "string", "enum": kinds, "description": "The command; by default, test"});
    source["properties"][ENTRANTS] = json!({
        "type": ["array", "string"],
        "items": {"type": "string"},
        "description": "For a race, a gauntlet or a tournament: each a ref, and any settings of its own",
    });
    source["properties"][RANGE] = text("For a history or a bisection: A..B");
    for side in ["dev", "base"] {
        let help =
            format!("The full hash from a preview, which is tested even if {side} has moved on");
        source["properties"][format!("{side}-commit")] = text(&help);
    }

    let new_test = json!({"allOf": [reference(TEST_SETTINGS), source]});
    let value = json!({
        "type": ["string", "number", "boolean", "null"],
        "description": "As the flag of the same name takes it; null or blank for the default",
    });
    [
        (TEST_SETTINGS, settings),
        (NEW_TEST, new_test),
        (VALUE, value),
    ]
    .map(|(name, schema)| (name.to_owned(), schema))
}

fn object(keys: impl Iterator<Item = &'static Key>) -> Value {
    let properties: Map<_, _> = keys.map(|key| (key.name.into(), setting(key))).collect();
    json!({"type": "object", "properties": properties})
}

fn setting(key: &Key) -> Value {
    let list = |types: &[&str], item: &str| json!({"type": types, "items": {"type": item}});
    let mut help = key.help.to_owned();
    let mut schema = if let Some(kind) = key.file_kind() {
        help = format!("{help}. A name from /{kind}s");
        json!({"type": "string"})
    } else if key.field.is_some_and(|it| it.is_long) {
        list(&["array", "string"], "string")
    } else if key.target == Target::Bounds {
        list(&["array", "string"], "number")
    } else if key.target == Target::Options {
        help += ". As NAME=VALUE, or as an object";
        list(&["array", "object", "string"], "string")
    } else {
        match key.value {
            ValueKind::Repeatable(_) => list(&["array", "string"], "string"),
            ValueKind::One(_) | ValueKind::Switch => reference(VALUE),
        }
    };
    schema["description"] = help.into();
    schema
}
