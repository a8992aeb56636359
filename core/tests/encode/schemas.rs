//! Schemas as generators write them, in the subset that each vendor takes.

use super::*;

fn format(schema: Value) -> Value {
    json!({ "responseFormat": { "name": "s", "schema": schema } })
}

fn inlined(schema: Value) -> Value {
    let mut sent = body("gemini", json!({ "tools": [{ "name": "f", "parameters": schema }] }));
    sent["tools"][0]["functionDeclarations"][0]["parametersJsonSchema"].take()
}

fn strict(schema: Value) -> Value {
    body("openai", format(schema))["text"]["format"]["schema"].take()
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

#[test]
fn references_are_inlined_and_their_own_keywords_win() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object",
        "properties": {
            "home": { "$ref": "#/$defs/Place", "description": "Home." },
            "past": { "type": "array", "items": { "$ref": "#/definitions/Alias" } },
        },
        "$defs": { "Place": { "type": "string", "description": "A place." } },
        "definitions": { "Alias": { "$ref": "#/$defs/Place" } },
    });
    let expected = object(json!({
        "home": { "type": "string", "description": "Home." },
        "past": { "type": "array", "items": { "type": "string", "description": "A place." } },
    }));
    assert_eq!(inlined(schema), expected);
}

#[test]
fn no_keyword_is_left_with_a_reference_to_a_definition_that_is_gone() {
    let (reference, target) = (json!({ "$ref": "#/$defs/A" }), json!({ "type": "string" }));
    let single = "not if then else contains propertyNames additionalItems unevaluatedItems \
                  unevaluatedProperties contentSchema";
    let named = "patternProperties dependentSchemas dependencies";
    let schema = |inner: &Value| {
        let single = single.split(' ').map(|key| (key, inner.clone()));
        Value::from_iter(single.chain(named.split(' ').map(|key| (key, json!({ "a": inner })))))
    };
    let mut given = schema(&reference);
    given["$defs"] = json!({ "A": target });
    assert_eq!(inlined(given), schema(&target));
}

#[test]
fn a_schema_that_is_wide_enough_for_an_index_is_rewritten_alike() {
    let names = |prefix: char| (0..200).map(move |nth| format!("{prefix}{nth}"));
    let members = |prefix| Value::from_iter(names(prefix).map(|name| (name, json!({}))));

    let mut schema = object(members('p'));
    schema["required"] = names('p').skip(1).collect();
    let sent = strict(schema);
    let nullable = sent["properties"].as_object().unwrap().iter().filter(|(_, p)| **p != json!({}));
    assert!(nullable.map(|(name, _)| name).eq(["p0"]));

    let (mut schema, mut target) = (members('a'), members('b'));
    (schema["title"], target["title"]) = (json!("Outer"), json!("Inner"));
    (schema["$ref"], schema["$defs"]) = (json!("#/$defs/B"), json!({ "B": target }));
    let sent = inlined(schema);
    assert_eq!((sent.as_object().unwrap().len(), &sent["title"]), (401, &json!("Outer")));
}

#[test]
fn data_that_looks_like_a_keyword_is_left_alone() {
    let schema = object(json!({
        "$schema": { "type": "string" }, "$ref": { "type": "string" },
        "properties": { "enum": [{ "$ref": "#/x" }], "default": { "$schema": 1 } },
    }));
    assert_eq!(inlined(schema.clone()), schema);
}

#[test]
fn a_cycle_keeps_its_reference_and_its_definition() {
    let node = object(json!({ "next": { "$ref": "#/$defs/Node" } }));
    let mut schema =
        object(json!({ "head": { "$ref": "#/$defs/Node" }, "again": { "$ref": "#" } }));
    schema["$defs"] = json!({ "Node": node });
    let mut expected = object(json!({ "head": node, "again": { "$ref": "#" } }));
    expected["$defs"] = json!({ "Node": node });
    assert_eq!(inlined(schema), expected);
}

#[test]
fn a_reference_that_stays_loses_no_constraint_beside_it() {
    let schema = json!({ "type": "object", "properties": { "a": { "type": "string" } },
                         "$ref": "other.json" });
    assert_eq!(inlined(schema.clone()), schema);
}

#[test]
fn references_that_multiply_are_inlined_only_so_far() {
    let level = |i: usize| {
        let next = json!({ "$ref": format!("#/$defs/L{}", i + 1) });
        (format!("L{i}"), object(json!({ "a": next, "b": next, "c": next })))
    };
    let mut definitions: serde_json::Map<_, _> = (0..30).map(level).collect();
    definitions.insert("L30".into(), json!({ "type": "string" }));
    let sent = inlined(json!({ "$ref": "#/$defs/L0", "$defs": definitions }));
    assert_eq!(sent["$defs"], Value::from(definitions));
    assert!(sent.to_string().len() < 50_000);
}

#[test]
fn strict_mode_closes_every_object_and_makes_optional_properties_nullable() {
    let schema = json!({
        "type": "object", "required": ["name", "pet"],
        "properties": {
            "name": { "type": "string" },
            "age": { "type": "integer" },
            "home": { "type": ["object", "null"], "properties": { "city": { "type": "string" } },
                      "required": ["city"], "additionalProperties": true },
            "pet": { "$ref": "#/$defs/Pet", "description": "Theirs." },
        },
        "$defs": { "Pet": { "oneOf": [object(json!({})), { "type": "string" }] } },
    });
    let empty = json!({ "type": "object", "properties": {}, "required": [],
                        "additionalProperties": false });
    let expected = json!({
        "type": "object", "required": ["age", "home", "name", "pet"], "additionalProperties": false,
        "properties": {
            "name": { "type": "string" },
            "age": { "anyOf": [{ "type": "integer" }, { "type": "null" }] },
            "home": { "type": ["object", "null"], "properties": { "city": { "type": "string" } },
                      "required": ["city"], "additionalProperties": false },
            "pet": { "anyOf": [{ "$ref": "#/$defs/Pet" }], "description": "Theirs." },
        },
        "$defs": { "Pet": { "anyOf": [empty, { "type": "string" }] } },
    });
    let mut sent = strict(schema.clone());
    assert_eq!(sent, body("azure", format(schema))["response_format"]["json_schema"]["schema"]);
    sent["required"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(sent, expected);
}

#[test]
fn a_map_cannot_be_closed_and_is_refused() {
    let maps = [
        json!({ "type": "object" }),
        json!({ "type": "object", "additionalProperties": { "type": "string" } }),
    ];
    for (route, map) in ["openai", "anthropic", "bedrock"].into_iter().zip(maps.iter().cycle()) {
        assert_fails(
            route,
            format(object(json!({ "tags": map }))),
            ErrorCode::Unsupported,
            "a map",
        );
    }
}

#[test]
fn claude_gets_closed_objects_and_bedrock_gets_them_as_a_string() {
    let schema = object(json!({ "say \"hi\"": { "type": "string" } }));
    let mut closed = schema.clone();
    closed["additionalProperties"] = false.into();
    assert_eq!(
        body("anthropic", format(schema.clone()))["output_config"]["format"]["schema"],
        closed
    );
    let sent = body("bedrock", format(schema));
    let text = sent["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"].as_str();
    assert_eq!(serde_json::from_str::<Value>(text.unwrap()).unwrap(), closed);
}

#[test]
fn a_schema_is_an_object_of_bounded_depth() {
    let deep = (0..70).fold(json!({ "type": "string" }), |items, _| json!({ "items": items }));
    assert_fails("gemini", format(deep), ErrorCode::InvalidRequest, "64 deep");
    let tools = json!({ "tools": [{ "name": "f", "parameters": "object" }] });
    assert_fails("openai-chat", tools, ErrorCode::InvalidRequest, "JSON objects");
}
