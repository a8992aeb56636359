//! The names that capture a value, and the verbs that follow `=>`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Path, Result, Token, ext::IdentExt, parenthesized, token};

use crate::suggest;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Reasoning,
    ToolCall,
    Opaque,
}

impl ToTokens for Kind {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Text => quote!(BlockType::Text),
            Self::Reasoning => quote!(BlockType::Reasoning),
            Self::ToolCall => quote!(BlockType::ToolCall),
            Self::Opaque => quote!(BlockType::Opaque),
        });
    }
}

/// How a value adds to a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Delta,
    Snapshot,
    Fallback,
}

#[derive(Clone)]
pub(super) enum Capture {
    Block,
    Part,
    /// Text, reasoning or arguments.
    Content(Kind, Mode),
    CallId,
    CallName,
    Citation,
    Replay {
        field: String,
        keep: bool,
    },
    With(Path),
    Count(Ident),
    /// Something about the reply as a whole, which the core has a method of the same name for.
    Note(Ident),
}

const NOTES: [&str; 5] = ["model", "response_id", "finish_reason", "error_message", "error_code"];
const COUNTS: [&str; 8] = [
    "input_tokens",
    "prompt_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "output_tokens",
    "answer_tokens",
    "reasoning_tokens",
    "total_tokens",
];
const PLAIN: [&str; 9] = [
    "block",
    "part",
    "text",
    "reasoning",
    "arguments",
    "call_id",
    "call_name",
    "citation",
    "replay",
];
const WRAPPERS: [&str; 4] = ["snapshot", "fallback", "keep", "with"];

impl Parse for Capture {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = Ident::parse_any(input)?;
        if input.peek(token::Paren) {
            let inner;
            parenthesized!(inner in input);
            return Self::wrapped(&name, &inner);
        }
        Ok(match name.to_string().as_str() {
            "block" => Self::Block,
            "part" => Self::Part,
            "text" => Self::Content(Kind::Text, Mode::Delta),
            "reasoning" => Self::Content(Kind::Reasoning, Mode::Delta),
            "arguments" => Self::Content(Kind::ToolCall, Mode::Delta),
            "call_id" => Self::CallId,
            "call_name" => Self::CallName,
            "citation" => Self::Citation,
            "replay" => Self::Replay { field: replay_field(&name, input)?, keep: false },
            note if NOTES.contains(&note) => Self::Note(name),
            count if COUNTS.contains(&count) => {
                Self::Count(camel_case(&Ident::new(count.trim_end_matches("_tokens"), name.span())))
            }
            "false" | "null" => {
                let help = "`false`, `null` and empty values count as absent; match the other \
                            case first, and start this rule with `else`";
                return Err(Error::new(name.span(), help));
            }
            _ => {
                return Err(suggest::unknown(
                    "capture",
                    &name,
                    &[&PLAIN[..], &NOTES, &COUNTS].concat(),
                ));
            }
        })
    }
}

impl Capture {
    fn wrapped(wrapper: &Ident, inner: ParseStream<'_>) -> Result<Self> {
        let word = wrapper.to_string();
        if word == "with" {
            return inner.parse().map(Self::With);
        } else if !WRAPPERS.contains(&word.as_str()) {
            return Err(suggest::unknown("modifier", wrapper, &WRAPPERS));
        }
        let span = inner.span();
        let takes = match (word.as_str(), inner.parse()?) {
            ("snapshot", Self::Content(kind, Mode::Delta)) => {
                return Ok(Self::Content(kind, Mode::Snapshot));
            }
            ("fallback", Self::Content(kind @ (Kind::Text | Kind::Reasoning), Mode::Delta)) => {
                return Ok(Self::Content(kind, Mode::Fallback));
            }
            ("keep", Self::Replay { field, .. }) => return Ok(Self::Replay { field, keep: true }),
            ("snapshot", _) => "`text`, `reasoning` or `arguments`",
            ("fallback", _) => "`text` or `reasoning`",
            _ => "`replay.NAME`",
        };
        Err(Error::new(span, format!("`{word}` takes {takes}")))
    }

    /// The kind of block that it adds to.
    pub(super) fn kind(&self) -> Option<Kind> {
        match self {
            Self::Content(kind, _) => Some(*kind),
            Self::CallId | Self::CallName => Some(Kind::ToolCall),
            Self::Citation => Some(Kind::Text),
            _ => None,
        }
    }
}

pub(super) enum Verb {
    /// Says which kind of block the rule is about, where no capture does.
    Kind(Kind),
    Start,
    Close,
    End,
    Fail,
    Mark(String, Span),
    With(Path),
}

const VERBS: [&str; 10] =
    ["start", "close", "end", "fail", "text", "reasoning", "tool_call", "opaque", "replay", "with"];

impl Parse for Verb {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = Ident::parse_any(input)?;
        Ok(match name.to_string().as_str() {
            "start" => Self::Start,
            "close" => Self::Close,
            "end" => Self::End,
            "fail" => Self::Fail,
            "text" => Self::Kind(Kind::Text),
            "reasoning" => Self::Kind(Kind::Reasoning),
            "tool_call" => Self::Kind(Kind::ToolCall),
            "opaque" => Self::Kind(Kind::Opaque),
            "replay" => Self::Mark(replay_field(&name, input)?, name.span()),
            "with" => {
                let inner;
                parenthesized!(inner in input);
                Self::With(inner.parse()?)
            }
            _ => return Err(suggest::unknown("verb", &name, &VERBS)),
        })
    }
}

/// Reads `.name` or `."name"`, and gives it as it would stand in JSON.
fn replay_field(replay: &Ident, input: ParseStream<'_>) -> Result<String> {
    if input.parse::<Option<Token![.]>>()?.is_none() {
        return Err(Error::new(replay.span(), "name the field, as in `replay.signature`"));
    }
    let name = match input.parse::<Option<LitStr>>()? {
        Some(text) => text.value(),
        None => Ident::parse_any(input)?.unraw().to_string(),
    };
    let quoted = serde_json::Value::String(name).to_string();
    Ok(quoted[1..quoted.len() - 1].into())
}

pub(super) fn camel_case(name: &Ident) -> Ident {
    let snake = name.to_string();
    let words = snake.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
    Ident::new(&String::from_iter(words), name.span())
}
