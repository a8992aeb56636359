//! The least that a client could declare to get each dialect's deltas with serde.
//!
//! These skip what tokenwire also reads: ids, usage, endings, errors, signatures and citations.

use serde::Deserialize;
use tokenwire_benches::Wire;

use super::values::{Few, Str, Varying};
use super::{ARGUMENTS, REASONING, TEXT, put_arguments};
use crate::race::Sink;

pub trait Mapping: Default {
    const WIRE: Wire;
    /// Arguments come as a JSON object, which the rivals only skip. The call's name is compared.
    const WHOLE_CALLS: bool = false;
    type Event<'a>: Deserialize<'a>;

    fn emit(&mut self, event: Self::Event<'_>, sink: &mut Sink);
}

/// Declares structs that borrow, and whose fields may all be missing.
macro_rules! structs {
    ($($(#[$meta:meta])* $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Deserialize)]
        #[serde(bound(deserialize = "'de: 'a"))]
        $(#[$meta])*
        pub struct $name<'a> {
            $($field: Option<$type>,)*
        }
    )*};
}

fn put(sink: &mut Sink, channel: usize, text: Option<Str<'_>>) {
    match text {
        Some(Str(text)) if channel == ARGUMENTS => put_arguments(sink, &text),
        Some(Str(text)) => sink.put(channel, &text),
        None => {}
    }
}

fn is(value: &Option<Str<'_>>, word: &str) -> bool {
    value.as_ref().is_some_and(|value| value.0 == word)
}

structs! {
    ChatChunk { choices: Few<ChatChoice<'a>> }
    ChatChoice { delta: ChatDelta<'a> }
    ChatDelta {
        content: Varying<'a, ChatPart<'a>>,
        refusal: Str<'a>,
        reasoning_content: Str<'a>,
        reasoning: Str<'a>,
        reasoning_details: Few<Detail<'a>>,
        tool_calls: Few<Call<'a>>,
    }
    ChatPart { text: Str<'a>, thinking: Vec<Detail<'a>> }
    Detail { text: Str<'a>, summary: Str<'a> }
    Call { function: Function<'a> }
    Function { arguments: Str<'a> }
}

#[derive(Default)]
pub struct OpenAiChat;

impl Mapping for OpenAiChat {
    const WIRE: Wire = Wire::OpenAiChat;
    type Event<'a> = ChatChunk<'a>;

    fn emit(&mut self, chunk: ChatChunk<'_>, sink: &mut Sink) {
        for delta in chunk.choices.into_iter().flatten().filter_map(|choice| choice.delta) {
            let filled = |text: &Str<'_>| !text.0.is_empty();
            match delta.reasoning_content.filter(filled).or(delta.reasoning.filter(filled)) {
                None => {
                    for detail in delta.reasoning_details.into_iter().flatten() {
                        put(sink, REASONING, detail.text.or(detail.summary));
                    }
                }
                reasoning => put(sink, REASONING, reasoning),
            }
            match delta.content {
                Some(Varying::Text(text)) => sink.put(TEXT, &text),
                Some(Varying::List(parts)) => {
                    for part in parts {
                        put(sink, TEXT, part.text);
                        for thought in part.thinking.into_iter().flatten() {
                            put(sink, REASONING, thought.text);
                        }
                    }
                }
                _ => {}
            }
            put(sink, TEXT, delta.refusal);
            for function in delta.tool_calls.into_iter().flatten().filter_map(|call| call.function)
            {
                put(sink, ARGUMENTS, function.arguments);
            }
        }
    }
}

structs! {
    ResponsesEvent { r#type: Str<'a>, delta: Str<'a>, arguments: Str<'a> }
}

#[derive(Default)]
pub struct OpenAiResponses {
    streamed_arguments: bool,
}

impl Mapping for OpenAiResponses {
    const WIRE: Wire = Wire::OpenAiResponses;
    type Event<'a> = ResponsesEvent<'a>;

    fn emit(&mut self, event: ResponsesEvent<'_>, sink: &mut Sink) {
        match event.r#type.as_ref().map_or("", |name| &name.0) {
            "response.output_text.delta" | "response.refusal.delta" => put(sink, TEXT, event.delta),
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                put(sink, REASONING, event.delta);
            }
            "response.output_item.added" => self.streamed_arguments = false,
            "response.function_call_arguments.delta" => {
                self.streamed_arguments = true;
                put(sink, ARGUMENTS, event.delta);
            }
            "response.function_call_arguments.done" if !self.streamed_arguments => {
                put(sink, ARGUMENTS, event.arguments);
            }
            _ => {}
        }
    }
}

structs! {
    AnthropicEvent { content_block: Typed<'a>, delta: AnthropicDelta<'a> }
    Typed { r#type: Str<'a> }
    AnthropicDelta { text: Str<'a>, thinking: Str<'a>, partial_json: Str<'a> }
}

#[derive(Default)]
pub struct Anthropic {
    in_client_call: bool,
}

impl Mapping for Anthropic {
    const WIRE: Wire = Wire::Anthropic;
    type Event<'a> = AnthropicEvent<'a>;

    fn emit(&mut self, event: AnthropicEvent<'_>, sink: &mut Sink) {
        if let Some(block) = event.content_block {
            self.in_client_call = is(&block.r#type, "tool_use");
        }
        if let Some(delta) = event.delta {
            put(sink, TEXT, delta.text);
            put(sink, REASONING, delta.thinking);
            put(sink, ARGUMENTS, delta.partial_json.filter(|_| self.in_client_call));
        }
    }
}

structs! {
    GeminiEvent { candidates: Few<Candidate<'a>> }
    Candidate { content: GeminiContent<'a> }
    GeminiContent { parts: Few<GeminiPart<'a>> }
    #[serde(rename_all = "camelCase")]
    GeminiPart { text: Str<'a>, thought: bool, function_call: Named<'a> }
    Named { name: Str<'a> }
}

#[derive(Default)]
pub struct Gemini;

impl Mapping for Gemini {
    const WIRE: Wire = Wire::Gemini;
    const WHOLE_CALLS: bool = true;
    type Event<'a> = GeminiEvent<'a>;

    fn emit(&mut self, event: GeminiEvent<'_>, sink: &mut Sink) {
        for parts in event.candidates.into_iter().flatten().filter_map(|c| c.content?.parts) {
            for part in parts {
                put(sink, if part.thought == Some(true) { REASONING } else { TEXT }, part.text);
                put(sink, ARGUMENTS, part.function_call.and_then(|call| call.name));
            }
        }
    }
}

structs! {
    OllamaLine { message: OllamaMessage<'a> }
    OllamaMessage { content: Str<'a>, thinking: Str<'a>, tool_calls: Few<OllamaCall<'a>> }
    OllamaCall { function: Named<'a> }
}

#[derive(Default)]
pub struct Ollama;

impl Mapping for Ollama {
    const WIRE: Wire = Wire::Ollama;
    const WHOLE_CALLS: bool = true;
    type Event<'a> = OllamaLine<'a>;

    fn emit(&mut self, line: OllamaLine<'_>, sink: &mut Sink) {
        let Some(message) = line.message else { return };
        put(sink, TEXT, message.content);
        put(sink, REASONING, message.thinking);
        for function in message.tool_calls.into_iter().flatten().filter_map(|call| call.function) {
            put(sink, ARGUMENTS, function.name);
        }
    }
}

structs! {
    BedrockEvent { start: BedrockStart<'a>, delta: BedrockDelta<'a> }
    #[serde(rename_all = "camelCase")]
    BedrockStart { tool_use: Typed<'a> }
    #[serde(rename_all = "camelCase")]
    BedrockDelta { text: Str<'a>, reasoning_content: Thought<'a>, tool_use: ToolUse<'a> }
    Thought { text: Str<'a> }
    ToolUse { input: Str<'a> }
}

#[derive(Default)]
pub struct Bedrock {
    in_server_call: bool,
}

impl Mapping for Bedrock {
    const WIRE: Wire = Wire::Bedrock;
    type Event<'a> = BedrockEvent<'a>;

    fn emit(&mut self, event: BedrockEvent<'_>, sink: &mut Sink) {
        if let Some(call) = event.start.and_then(|start| start.tool_use) {
            self.in_server_call = is(&call.r#type, "server_tool_use");
        }
        if let Some(delta) = event.delta {
            put(sink, TEXT, delta.text);
            put(sink, REASONING, delta.reasoning_content.and_then(|thought| thought.text));
            let arguments = delta.tool_use.and_then(|call| call.input);
            put(sink, ARGUMENTS, arguments.filter(|_| !self.in_server_call));
        }
    }
}

structs! {
    CohereEvent { delta: CohereDelta<'a> }
    CohereDelta { message: CohereMessage<'a> }
    CohereMessage {
        content: Varying<'a, CohereContent<'a>>,
        tool_plan: Str<'a>,
        tool_calls: Varying<'a, Call<'a>>,
    }
    CohereContent { text: Str<'a>, thinking: Str<'a> }
}

#[derive(Default)]
pub struct Cohere;

impl Mapping for Cohere {
    const WIRE: Wire = Wire::Cohere;
    type Event<'a> = CohereEvent<'a>;

    fn emit(&mut self, event: CohereEvent<'_>, sink: &mut Sink) {
        let Some(message) = event.delta.and_then(|delta| delta.message) else { return };
        put(sink, REASONING, message.tool_plan);
        if let Some(Varying::Object(content)) = message.content {
            put(sink, TEXT, content.text);
            put(sink, REASONING, content.thinking);
        }
        if let Some(Varying::Object(Call { function: Some(function) })) = message.tool_calls {
            put(sink, ARGUMENTS, function.arguments);
        }
    }
}
