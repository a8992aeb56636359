//! JSON Schemas of Rust types, in the form that providers take.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::Json;

/// The schema of a tool's arguments, if `T` is a JSON object.
pub(super) fn of_arguments<T: JsonSchema>() -> Option<Json<'static>> {
    of_object::<T>(SchemaSettings::draft2020_12())
}

/// The schema of a reply, if `T` is a JSON object. It requires every property: a strict provider
/// would write `null` for an optional one, which a `#[serde(default)]` field does not take.
pub(super) fn of_reply<T: JsonSchema>() -> Option<Json<'static>> {
    of_object::<T>(SchemaSettings::draft2020_12().with_transform(RecursiveTransform(require_all)))
}

fn require_all(schema: &mut Schema) {
    let Some(Value::Object(properties)) = schema.get("properties") else { return };
    let mut required =
        schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let optional =
        properties.keys().map(|name| json!(name)).filter(|name| !required.contains(name));
    required.extend(Vec::from_iter(optional));
    schema.insert("required".into(), required.into());
}

/// Only a type that contains itself leaves a `$ref`.
fn of_object<T: JsonSchema>(settings: SchemaSettings) -> Option<Json<'static>> {
    let settings = settings.with(|settings| {
        (settings.meta_schema, settings.inline_subschemas) = (None, true);
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    let root = schema.as_object_mut().filter(|root| root.get("type") == Some(&json!("object")))?;
    root.remove("title");
    root.entry("properties").or_insert(json!({}));
    Json::new(serde_json::to_string(&Declared { value: &schema, first: &[] }).ok()?).ok()
}

/// Writes required properties in the order of their declaration, which `required` keeps and a
/// sorted map does not. A model fills them in that order, so its working can precede its answer.
struct Declared<'a> {
    value: &'a Value,
    first: &'a [Value],
}

impl Serialize for Declared<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Value::Array(items) => {
                serializer.collect_seq(items.iter().map(|value| Declared { value, first: &[] }))
            }
            Value::Object(members) => {
                let required = self.value["required"].as_array().map_or(&[][..], Vec::as_slice);
                let rank = |key: &String| self.first.iter().position(|name| name == key);
                let mut members = Vec::from_iter(members);
                members.sort_by_cached_key(|(key, _)| rank(key).unwrap_or(usize::MAX));
                serializer.collect_map(members.into_iter().map(|(key, value)| {
                    let first = if key == "properties" { required } else { &[] };
                    (key, Declared { value, first })
                }))
            }
            scalar => scalar.serialize(serializer),
        }
    }
}
