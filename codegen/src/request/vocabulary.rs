//! The names that templates can use, and the code that each stands for.
//!
//! That code sees `request` and its checked `context`, and where they exist `tool`, `turn` and
//! `part`. `tw` is the library, and `rt` its hidden request module.

use super::template::Hole;

/// What a request can hold. Each is mapped, `unsupported`, or (a hint) under `omits`.
pub(super) struct Feature {
    pub(super) name: &'static str,
    pub(super) is_hint: bool,
    /// Whether the request uses it.
    pub(super) is_used: &'static str,
    /// One way to map it, for error messages.
    pub(super) example: &'static str,
}

const fn needed(name: &'static str, is_used: &'static str, example: &'static str) -> Feature {
    Feature { name, is_hint: false, is_used, example }
}

const fn hint(name: &'static str, is_used: &'static str, example: &'static str) -> Feature {
    Feature { name, is_hint: true, is_used, example }
}

#[rustfmt::skip]
pub(super) const FEATURES: &[Feature] = &[
    needed("system", "!context.system().is_empty()", r#""system": system"#),
    needed("tools", "!request.tools.is_empty()", r#""tools": tools"#),
    needed("tool_choice", "context.tool_choice.is_some()", "match tool_choice { auto => .. }"),
    needed("temperature", "request.temperature.is_some()", r#""temperature": temperature"#),
    needed("max_tokens", "request.max_tokens.is_some()", r#""max_tokens": max_tokens"#),
    needed("stop", "!request.stop.is_empty()", r#""stop": stop"#),
    needed("effort", "request.reasoning_effort.is_some()", "match effort { low => .. }"),
    needed("format", "request.response_format.is_some()", "match format { json => .. }"),
    needed("image", "context.has(rt::Kind::Image)", "..blocks(image)"),
    needed("document", "context.has(rt::Kind::Document)", "..blocks(document)"),
    needed("tool_call", "context.has(rt::Kind::ToolCall)", "..blocks(tool_call)"),
    needed("tool_result", "context.has(rt::Kind::ToolCall)", "..blocks(tool_result)"),
    hint("cache", "request.cache.is_some()", "match cache { short => .. }"),
    hint("session_id", "request.session_id.is_some()", r#""session": session_id"#),
    hint("is_error", "context.has_errors()", r#""is_error": is_error"#),
    hint("reasoning", "context.has(rt::Kind::Reasoning)", "..blocks(reasoning)"),
    hint("opaque", "context.has(rt::Kind::Opaque)", "..blocks(opaque)"),
    hint("citations", "context.has_citations()", r#""citations": citations"#),
];

/// The kinds of block, each with its variant of `rt::Kind`.
pub(super) const KINDS: &[(&str, &str)] = &[
    ("text", "Text"),
    ("reasoning", "Reasoning"),
    ("tool_call", "ToolCall"),
    ("opaque", "Opaque"),
    ("tool_result", "ToolResult"),
    ("image", "Image"),
    ("document", "Document"),
];

/// The templates other than those of blocks.
pub(super) const FRAMES: &[&str] = &["body", "tool", "user", "assistant"];

pub(super) const CONVERSIONS: &[&str] = &["json", "inlined", "closed", "strict"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    /// A `&str`, unset if empty.
    Text,
    /// A `&str` that is never empty.
    Word,
    /// JSON text in a `&str`, unset if empty.
    Json,
    Integer,
    Decimal,
    /// A `bool`. It is written as `true`, or unset.
    Flag,
    /// A slice of texts or of JSON, unset if empty.
    List,
    /// A statement that writes the inside of a string.
    Chars,
    /// An `Option` of an enum, with the name and the pattern of each variant.
    Choice(&'static [(&'static str, &'static str)]),
    /// `turns`, `tools`, `extra_tools` and a joined `text`, which the expander writes itself.
    Special,
}

pub(super) struct Entry {
    pub(super) name: &'static str,
    /// The templates that see it. All do if it is empty.
    pub(super) templates: &'static [&'static str],
    pub(super) ty: Type,
    pub(super) code: &'static str,
}

const ANY: &[&str] = &[];
const BLOCK: &[&str] = &["text", "reasoning", "tool_call", "opaque"];
const CALL: &[&str] = &["tool_call", "tool_result"];
const MEDIA: &[&str] = &["image", "document"];
const TURN: &[&str] = &["user", "assistant"];
const IN_TURN: &[&str] = &[
    "user",
    "assistant",
    "text",
    "reasoning",
    "tool_call",
    "opaque",
    "tool_result",
    "image",
    "document",
];

const TOOL_CHOICE: Type = Type::Choice(&[
    ("auto", "tw::ToolChoice::Auto"),
    ("none", "tw::ToolChoice::None"),
    ("required", "tw::ToolChoice::Required"),
    ("named", "tw::ToolChoice::Named(_)"),
]);
const EFFORT: Type = Type::Choice(&[
    ("off", "tw::Effort::Off"),
    ("minimal", "tw::Effort::Minimal"),
    ("low", "tw::Effort::Low"),
    ("medium", "tw::Effort::Medium"),
    ("high", "tw::Effort::High"),
    ("max", "tw::Effort::Max"),
    ("other", "tw::Effort::Other(_)"),
]);
const FORMAT: Type = Type::Choice(&[
    ("json", "tw::ResponseFormat::Json"),
    ("schema", "tw::ResponseFormat::Schema { .. }"),
]);
const CACHE: Type =
    Type::Choice(&[("short", "tw::PromptCache::Short"), ("long", "tw::PromptCache::Long")]);
const SOURCE: Type =
    Type::Choice(&[("data", "tw::Media::Data(_)"), ("url", "tw::Media::Url { .. }")]);

/// The effort's own name: it is the only choice that is also text.
pub(super) const EFFORT_WORD: &str =
    r#"request.reasoning_effort.as_ref().map_or("", tw::Effort::as_str)"#;

const fn hole(
    name: &'static str,
    templates: &'static [&'static str],
    ty: Type,
    code: &'static str,
) -> Entry {
    Entry { name, templates, ty, code }
}

#[rustfmt::skip]
pub(super) const HOLES: &[Entry] = &[
    hole("model", ANY, Type::Word, "request.model.as_str()"),
    hole("system", ANY, Type::Text, "context.system()"),
    hole("temperature", ANY, Type::Decimal, "request.temperature"),
    hole("max_tokens", ANY, Type::Integer, "request.max_tokens"),
    hole("stop", ANY, Type::List, "request.stop"),
    hole("session_id", ANY, Type::Text, r#"request.session_id.as_deref().unwrap_or("")"#),
    hole("tool_choice", ANY, TOOL_CHOICE, "context.tool_choice"),
    hole("tool_choice.name", ANY, Type::Text, "context.chosen_name()"),
    hole("effort", ANY, EFFORT, "request.reasoning_effort.as_ref()"),
    hole("format", ANY, FORMAT, "request.response_format.as_ref()"),
    hole("format.name", ANY, Type::Text, "context.format_name()"),
    hole("format.schema", ANY, Type::Json, "context.format_schema()"),
    hole("cache", ANY, CACHE, "request.cache"),
    hole("tools", ANY, Type::Special, ""),
    hole("extra_tools", &["body"], Type::Special, ""),
    hole("turns", &["body"], Type::Special, ""),

    hole("name", &["tool"], Type::Word, "tool.name.as_str()"),
    hole("description", &["tool"], Type::Text, "tool.description.as_str()"),
    hole("parameters", &["tool"], Type::Json, "rt::parameters(tool)"),
    hole("chosen", &["tool"], Type::Flag, "context.is_chosen(tool)"),

    hole("text", &["user", "assistant", "tool_result"], Type::Special, ""),
    hole("media", &["user"], Type::Flag, "turn.has_media()"),
    hole("first", TURN, Type::Flag, "turn.is_first"),
    hole("last", TURN, Type::Flag, "turn.is_last()"),
    hole("native", IN_TURN, Type::Flag, "turn.is_native()"),

    hole("text", &["text", "reasoning"], Type::Text, "part.text()"),
    hole("citations", &["text"], Type::List, "part.citations()"),
    hole("replay", BLOCK, Type::Json, "part.replay()"),
    hole("foreign", BLOCK, Type::Flag, "part.is_foreign()"),
    hole("followed", &["reasoning"], Type::Flag, "part.is_followed()"),

    hole("id", CALL, Type::Chars, "part.write_id(out, &IDS);"),
    hole("name", CALL, Type::Word, "part.name()"),
    hole("arguments", CALL, Type::Word, "part.arguments()"),
    hole("is_error", &["tool_result"], Type::Flag, "part.is_error()"),
    hole("media", &["tool_result"], Type::Flag, "part.has_media()"),

    hole("source", MEDIA, SOURCE, "part.source()"),
    hole("media_type", MEDIA, Type::Text, "part.media_type()"),
    hole("data", MEDIA, Type::Text, "part.data()"),
    hole("url", MEDIA, Type::Text, "part.url()"),
    hole("serial", MEDIA, Type::Chars, "out.serial();"),
];

impl Entry {
    pub(super) fn is_in(&self, template: &str) -> bool {
        self.templates.is_empty() || self.templates.contains(&template)
    }
}

/// What `hole` means in `template`. Any field of `replay` is JSON, as `replay` is.
pub(super) fn resolve(hole: &Hole, template: &str) -> Option<&'static Entry> {
    let name = if hole.name == "replay" { "replay".into() } else { hole.path() };
    HOLES.iter().find(|entry| entry.name == name && entry.is_in(template))
}

/// The name of a template, with a lifetime that scopes can hold.
pub(super) fn template_name(name: &syn::Ident) -> Option<&'static str> {
    FRAMES.iter().copied().chain(KINDS.iter().map(|(kind, _)| *kind)).find(|known| name == known)
}
