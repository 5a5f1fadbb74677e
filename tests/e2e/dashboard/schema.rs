//! Holding a response against its description. Unlike JSON Schema, this refuses a key that is not
//! described, so that the description cannot fall behind.

use serde_json::Value;

/// Each way in which `value` departs from `schema`, whose references lead into `document`.
pub fn mismatches(document: &Value, schema: &Value, value: &Value, at: &str) -> Vec<String> {
    if let Some(reference) = schema["$ref"].as_str() {
        return mismatches(
            document,
            document.pointer(&reference[1..]).unwrap(),
            value,
            at,
        );
    }
    if let Some(variants) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        assert!(
            schema.get("properties").is_none(),
            "{at} has keys beside its variants"
        );
        let each = variants
            .iter()
            .map(|it| mismatches(document, it, value, at));
        return each.min_by_key(Vec::len).unwrap();
    }
    if schema.get("const").is_some_and(|only| only != value) {
        return vec![format!("{at}: {value} is not {}", schema["const"])];
    }
    if !has_type(&schema["type"], value) {
        return vec![format!(
            "{at}: {value} is not described as {}",
            schema["type"]
        )];
    }
    if schema["enum"]
        .as_array()
        .is_some_and(|all| !all.contains(value))
    {
        return vec![format!("{at}: {value} is not among the described values")];
    }
    let mut found = Vec::new();
    for item in value.as_array().into_iter().flatten() {
        found.extend(mismatches(document, &schema["items"], item, at));
    }
    if let (Some(fields), Some(properties)) = (value.as_object(), schema.get("properties")) {
        for (key, field) in fields {
            found.extend(mismatches(
                document,
                &properties[key],
                field,
                &format!("{at}.{key}"),
            ));
        }
        let required = schema["required"].as_array().into_iter().flatten();
        let missing = required.filter(|key| !fields.contains_key(key.as_str().unwrap()));
        found.extend(missing.map(|key| format!("{at}: {key} is missing")));
    }
    found
}

fn has_type(described: &Value, value: &Value) -> bool {
    match described.as_str() {
        Some("null") => value.is_null(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.is_i64() || value.is_u64(),
        Some("number") => value.is_number(),
        Some("string") => value.is_string(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => described
            .as_array()
            .into_iter()
            .flatten()
            .any(|one| has_type(one, value)),
    }
}
