//! JSON Schemas, which schemars derives from the types and their doc comments.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::fields::FieldSpec;

const PREFIX: &str = "#/components/schemas/";

/// Generated clients name their types after these, so the names are part of the API. All other
/// schemas are written out where they are used, which leaves their Rust types free to be renamed.
const NAMED: &str = "Account AuditEntry Checkpoint Contestant Contributor Cost Diff Ending Engine \
    Error Fault File Invitation Line Link Member Move Origin Outlook Pair Participant Pentanomial \
    Preview Replay Role Series Settings State Test Token Waypoint Webhook WebhookFormat Worker";

type Object = Map<String, Value>;

pub struct Schemas(SchemaGenerator);

impl Schemas {
    pub fn new() -> Self {
        let mut settings = SchemaSettings::draft2020_12().for_serialize();
        settings.definitions_path = PREFIX.into();
        Self(settings.into_generator())
    }

    pub fn of<T: JsonSchema>(&mut self) -> Value {
        let schema = self.0.subschema_for::<T>();
        self.simplified(schema)
    }

    /// An object with these keys.
    pub fn of_fields(&mut self, fields: &[FieldSpec]) -> Value {
        let required = fields.iter().filter(|it| it.is_required).map(|it| it.name);
        let mut object = json!({"type": "object", "required": required.collect::<Vec<_>>()});
        for field in fields {
            let mut schema = (field.schema)(&mut self.0);
            if let Some(help) = field.help {
                schema.insert("description".into(), help.into());
            }
            object["properties"][field.name] = self.simplified(schema);
        }
        object
    }

    /// The named schemas that have been used.
    pub fn named(&self) -> Object {
        let schema = |name: &str| {
            let schema = self.0.definitions().get(name)?.clone().try_into().ok()?;
            Some((name.to_owned(), self.simplified(schema)))
        };
        NAMED.split(' ').filter_map(schema).collect()
    }

    fn simplified(&self, mut schema: Schema) -> Value {
        self.simplify(&mut schema);
        schema.into()
    }

    /// Replaces `oneOf` and `anyOf` by plain `type`, `enum` and `properties` where those say the
    /// same, because client generators make a wrapper type of each list of alternatives.
    fn simplify(&self, schema: &mut Schema) {
        while let Some(definition) = self.unnamed_target(schema) {
            schema.remove("$ref");
            merge(schema.ensure_object(), definition);
        }
        transform_subschemas(&mut |inner: &mut Schema| self.simplify(inner), schema);
        if let Some(object) = schema.as_object_mut() {
            simplify_enum(object);
            simplify_option(object);
            simplify_flattened_enum(object);
            if let Some(Value::String(text)) = object.get_mut("description") {
                *text = text
                    .replace("`None`", "null")
                    .replace("[`", "`")
                    .replace("`]", "`");
            }
        }
    }

    fn unnamed_target(&self, schema: &Schema) -> Option<&Value> {
        let name = schema.get("$ref")?.as_str()?.strip_prefix(PREFIX)?;
        let is_named = NAMED.split(' ').any(|it| it == name);
        self.0.definitions().get(name).filter(|_| !is_named)
    }
}

pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("{PREFIX}{name}")})
}

/// Adds the keywords of `other` that `object` lacks. A tagged variant and the struct that it wraps
/// both have `properties` and `required`, so those are joined.
fn merge(object: &mut Object, other: &Value) {
    for (key, value) in other.as_object().into_iter().flatten() {
        match (key.as_str(), object.get_mut(key), value) {
            ("properties", Some(Value::Object(own)), _) => merge(own, value),
            ("required", Some(Value::Array(own)), Value::Array(more)) => own.extend(more.clone()),
            _ => _ = object.entry(key).or_insert_with(|| value.clone()),
        }
    }
}

/// States the type that all variants share, and makes a list of values of those without data.
fn simplify_enum(object: &mut Object) -> Option<()> {
    let variants = object.get("oneOf")?.as_array()?.clone();
    let shared = variants.first()?.get("type")?;
    if variants.iter().all(|it| it["type"] == *shared) {
        object.insert("type".into(), shared.clone());
    }
    let values: Option<Vec<_>> = variants.iter().map(|it| it.get("const")).collect();
    object.insert("enum".into(), json!(values?));
    object.remove("oneOf").map(drop)
}

/// Makes null one more type and value of the schema inside an `Option`.
fn simplify_option(object: &mut Object) -> Option<()> {
    let [some, none] = <[Value; 2]>::try_from(object.get("anyOf")?.as_array()?.clone()).ok()?;
    if none["type"] != "null" || some.get("oneOf").is_some() {
        return None;
    }
    object.insert("type".into(), json!([some["type"].as_str()?, "null"]));
    object.remove("anyOf");
    merge(object, &some);
    object.get_mut("enum")?.as_array_mut()?.push(Value::Null);
    Some(())
}

/// Makes the keys of a flattened, untagged enum optional keys of the struct that holds it.
fn simplify_flattened_enum(object: &mut Object) -> Option<()> {
    let variants = object.get("anyOf")?.as_array()?.clone();
    let properties = object.get_mut("properties")?.as_object_mut()?;
    for variant in &variants {
        merge(properties, &variant["properties"]);
    }
    object.remove("anyOf").map(drop)
}
