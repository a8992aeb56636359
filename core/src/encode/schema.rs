//! Rewrites a JSON Schema, as it is written out, into the subset that a vendor takes.

use super::Writer;
use super::names::Names;
use super::text::{field, is_spelled};
use crate::Tool;
use crate::json::{Member, Members, next_token, unquote};

/// How a schema is rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adaptation {
    /// References are replaced by what they name, unless they form a cycle.
    Inlined,
    /// No object takes properties other than its own.
    Closed,
    /// Closed, with every property required. One that was optional may be `null`.
    Strict,
}

const MAX_DEPTH: u8 = 64;
/// References that name each other can multiply without end. Past this many, they stay.
const MAX_INLINED: u16 = 256;

/// Keywords whose value is a schema or a list of them.
const HOLD_SCHEMAS: &[&str] =
    &["items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties"];
/// Further keywords whose value is a schema, and those whose value is an object of schemas. Closing
/// these could change what they mean, so they are entered only to inline a reference.
const MAY_REFER: &[&str] = &[
    "not",
    "if",
    "then",
    "else",
    "contains",
    "propertyNames",
    "additionalItems",
    "unevaluatedItems",
    "unevaluatedProperties",
    "contentSchema",
];
const MAY_REFER_BY_NAME: &[&str] = &["patternProperties", "dependentSchemas", "dependencies"];
const DEFINITIONS: &[&str] = &["$defs", "definitions"];

/// A tool's schema. `{}` allows anything, but vendors want to be told that it is an object.
pub fn parameters<'a>(tool: &'a Tool<'_>) -> &'a str {
    let schema = tool.parameters.as_str();
    let is_empty = next_token(schema.as_bytes(), &mut 1) == Some(b'}');
    if is_empty { r#"{"type":"object","properties":{}}"# } else { schema }
}

impl Adaptation {
    /// Writes `schema`, rewritten.
    pub fn write(self, out: &mut Writer<'_>, schema: &str) {
        let mut rewriter =
            Rewriter { how: self, out, root: schema, depth: 0, inlined: 0, kept_reference: false };
        rewriter.schema(schema, None);
    }
}

/// The schemas whose members are being written as one object: a reference, then its target.
struct Merged<'m> {
    schema: &'m str,
    outer: Option<&'m Merged<'m>>,
}

/// The references that are being inlined.
struct Open<'o> {
    reference: &'o str,
    outer: Option<&'o Open<'o>>,
}

struct Rewriter<'r, 'w> {
    how: Adaptation,
    out: &'r mut Writer<'w>,
    root: &'r str,
    depth: u8,
    inlined: u16,
    kept_reference: bool,
}

impl<'r> Rewriter<'r, '_> {
    fn schema(&mut self, schema: &str, open: Option<&Open<'_>>) {
        if self.depth == MAX_DEPTH {
            return self.out.reject("a schema is nested over 64 deep");
        }
        self.depth += 1;
        match schema.as_bytes().first() {
            Some(b'{') => {
                self.out.put("{");
                self.members(schema, None, open);
                if self.depth == 1 && self.kept_reference {
                    self.kept_definitions();
                }
                self.out.put("}");
            }
            Some(b'[') => {
                self.out.put("[");
                for item in Members::new(schema) {
                    self.out.put(",");
                    self.schema(item.value, open);
                }
                self.out.put("]");
            }
            _ => self.out.put(schema),
        }
        self.depth -= 1;
    }

    fn members(&mut self, schema: &str, outer: Option<&Merged<'_>>, open: Option<&Open<'_>>) {
        let inlines = self.how == Adaptation::Inlined;
        let reference = field(schema, "$ref");
        let target = if inlines { self.target(reference, open) } else { None };
        let stays = !reference.is_empty() && target.is_none();
        self.kept_reference |= inlines && stays;
        let closes = !inlines && describes_object(schema);
        let mut overridden = Names::new(|| {
            let all = core::iter::successors(outer, |merged| merged.outer);
            all.flat_map(|merged| Members::new(merged.schema)).map(|member| member.key)
        });
        for member in Members::new(schema) {
            match member.key {
                "$schema" => {}
                "$ref" if !stays => {}
                // Strict mode wants a reference to stand alone.
                "$ref"
                    if self.how == Adaptation::Strict && Members::new(schema).nth(1).is_some() =>
                {
                    self.out.put(r#","anyOf":[{"#);
                    self.out.member(&member);
                    self.out.put("}]");
                }
                "$ref" => self.out.member(&member),
                key if overridden.contains(key) => {}
                // Gemini takes nothing beside a reference, and these constrain nothing.
                "description" | "title" | "default" if inlines && stays => {}
                key if inlines && self.depth == 1 && DEFINITIONS.contains(&key) => {}
                "additionalProperties" if closes => {}
                "required" if closes && self.how == Adaptation::Strict => {}
                "properties" if closes => self.named(member, Some(field(schema, "required")), open),
                key if key == "properties" || DEFINITIONS.contains(&key) => {
                    self.named(member, None, open);
                }
                key if HOLD_SCHEMAS.contains(&key) => {
                    self.out.key(if key == "oneOf" && !inlines { "anyOf" } else { key });
                    self.schema(member.value, open);
                }
                key if inlines && MAY_REFER.contains(&key) && has_reference(member.value) => {
                    self.out.key(key);
                    self.schema(member.value, open);
                }
                key if inlines
                    && MAY_REFER_BY_NAME.contains(&key)
                    && has_reference(member.value) =>
                {
                    self.named(member, None, open);
                }
                _ => self.out.member(&member),
            }
        }
        if closes {
            self.close(schema);
        }
        if let Some(target) = target {
            let (merged, open) = (Merged { schema, outer }, Open { reference, outer: open });
            self.members(target, Some(&merged), Some(&open));
        }
    }

    /// Writes an object of schemas. In strict mode, those not listed in `required` may be `null`.
    fn named(&mut self, member: Member<'_>, required: Option<&str>, open: Option<&Open<'_>>) {
        self.out.key(member.key);
        self.out.put("{");
        let mut required = required.map(|list| {
            Names::new(move || Members::new(list).filter_map(|name| unquote(name.value)))
        });
        for named in Members::new(member.value) {
            let adds_null = self.how == Adaptation::Strict
                && required.as_mut().is_some_and(|required| !required.contains(named.key))
                && !is_nullable(named.value);
            self.out.key(named.key);
            if adds_null {
                self.out.put(r#"{"anyOf":["#);
            }
            self.schema(named.value, open);
            if adds_null {
                self.out.put(r#",{"type":"null"}]}"#);
            }
        }
        self.out.put("}");
    }

    fn close(&mut self, schema: &str) {
        let properties = field(schema, "properties");
        let is_map = match field(schema, "additionalProperties") {
            "false" => false,
            others => properties.is_empty() || Members::new(others).next().is_some(),
        };
        if is_map || !field(schema, "patternProperties").is_empty() {
            self.out
                .refuse("this route's schemas cannot hold a map: list each object's properties");
        }
        if properties.is_empty() {
            self.out.put(r#","properties":{}"#);
        }
        if self.how == Adaptation::Strict {
            self.out.put(r#","required":["#);
            for property in Members::new(properties) {
                self.out.put(",\"");
                self.out.bytes(property.key.as_bytes());
                self.out.put("\"");
            }
            self.out.put("]");
        }
        self.out.put(r#","additionalProperties":false"#);
    }

    /// The object that a local `reference` names, if it can be inlined.
    fn target(&mut self, reference: &str, open: Option<&Open<'_>>) -> Option<&'r str> {
        let pointer = unquote(reference)?.strip_prefix("#/")?;
        let mut open = core::iter::successors(open, |open| open.outer).enumerate();
        let is_cycle =
            open.any(|(i, open)| open.reference == reference || i == MAX_DEPTH as usize / 4);
        if is_cycle || self.inlined == MAX_INLINED || self.depth > MAX_DEPTH / 2 {
            return None;
        }
        self.inlined += 1;
        let steps = pointer.as_bytes().split(|byte| *byte == b'/');
        let step = |schema: &'r str, key: &[u8]| {
            Members::new(schema).find(|member| member.key.as_bytes() == key).map(|m| m.value)
        };
        { steps }
            .try_fold(self.root, step)
            .filter(|target| target.as_bytes().first() == Some(&b'{'))
    }

    /// Writes the root's definitions after all, for the references that stayed.
    fn kept_definitions(&mut self) {
        self.inlined = MAX_INLINED;
        for member in Members::new(self.root).filter(|member| DEFINITIONS.contains(&member.key)) {
            self.named(member, None, None);
        }
    }
}

fn has_reference(json: &str) -> bool {
    const KEY: &[u8] = br#""$ref""#;
    json.as_bytes().windows(KEY.len()).any(|window| window == KEY)
}

fn has_type(schema: &str, name: &str) -> bool {
    let types = field(schema, "type");
    is_spelled(types, name) || Members::new(types).any(|one| is_spelled(one.value, name))
}

fn describes_object(schema: &str) -> bool {
    has_type(schema, "object") || !field(schema, "properties").is_empty()
}

fn is_nullable(schema: &str) -> bool {
    has_type(schema, "null")
        || Members::new(field(schema, "anyOf")).any(|s| has_type(s.value, "null"))
}
