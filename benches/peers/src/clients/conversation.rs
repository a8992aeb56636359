//! One conversation, as each library's own request type.

use async_openai::types::chat::CreateChatCompletionRequest;
use genai::chat as genai_chat;
use rig_core::completion::{CompletionRequest, ToolDefinition};
use rig_core::message as rig_message;
use serde_json::{Value, json};
use tokenwire::{Block, Message, Request, Role, Tool};
use tokenwire_benches::{Content, Wire, generate};

use super::MODEL;

const CALLED: &str = "tool_0";

enum Turn {
    User(String),
    Assistant(String),
    Call { id: String, arguments: Value },
    Result { id: String, text: String },
}

pub struct Conversation {
    turns: Vec<Turn>,
    /// Name, description and schema.
    tools: Vec<(String, String, Value)>,
}

impl Conversation {
    pub fn small() -> Self {
        Self { turns: vec![Turn::User("What is the capital of France?".into())], tools: Vec::new() }
    }

    /// An agent's history: 200 messages, 30 tools and about 400 KB.
    pub fn large() -> Self {
        let mut seeds = 0..;
        let mut text = |content, tokens| {
            generate(Wire::Ollama, content, tokens, seeds.next().unwrap_or_default()).content
        };
        let mut turns = Vec::new();
        for step in 0..50 {
            let id = format!("call_{step:024}");
            let arguments = json!({ "path": "src/main.rs", "query": text(Content::Ascii, 20) });
            let output = text(Content::Ascii, 750) + &text(Content::Escapes, 100);
            turns.extend([
                Turn::User(text(Content::Ascii, 200) + &text(Content::Cjk, 30)),
                Turn::Call { id: id.clone(), arguments },
                Turn::Result { id, text: output },
                Turn::Assistant(text(Content::Ascii, 450)),
            ]);
        }
        turns[199] = Turn::User(text(Content::Ascii, 200));
        let tool = |number| {
            let mut field = || json!({ "type": "string", "description": text(Content::Ascii, 15) });
            let properties = json!({ "path": field(), "query": field(), "pattern": field() });
            let schema =
                json!({ "type": "object", "properties": properties, "required": ["path"] });
            (format!("tool_{number}"), text(Content::Ascii, 50), schema)
        };
        Self { turns, tools: (0..30).map(tool).collect() }
    }

    /// The body that every library should write, give or take its spelling.
    pub fn body(&self) -> Value {
        let message = |turn: &Turn| match turn {
            Turn::User(text) => json!({ "role": "user", "content": text }),
            Turn::Assistant(text) => json!({ "role": "assistant", "content": text }),
            Turn::Call { id, arguments } => {
                let function = json!({ "name": CALLED, "arguments": arguments.to_string() });
                let call = json!({ "type": "function", "id": id, "function": function });
                json!({ "role": "assistant", "tool_calls": [call] })
            }
            Turn::Result { id, text } => {
                json!({ "role": "tool", "tool_call_id": id, "content": text })
            }
        };
        let tool = |(name, description, schema): &(String, String, Value)| {
            let function =
                json!({ "name": name, "description": description, "parameters": schema });
            json!({ "type": "function", "function": function })
        };
        let messages: Vec<_> = self.turns.iter().map(message).collect();
        let mut body = json!({ "model": MODEL, "stream": true, "messages": messages });
        if !self.tools.is_empty() {
            body["tools"] = self.tools.iter().map(tool).collect();
        }
        body
    }

    pub fn tokenwire(&self) -> Request<'static> {
        let message = |turn: &Turn| match turn {
            Turn::User(text) => Message::user(text.clone()),
            Turn::Assistant(text) => Message::assistant(text.clone()),
            Turn::Call { id, arguments } => {
                let call = Block::tool_call(id.clone(), CALLED, arguments.to_string());
                Message::new(Role::Assistant, [call])
            }
            Turn::Result { id, text } => {
                let result = Block::tool_result(id.clone(), [Block::text(text.clone())]);
                Message::new(Role::User, [result])
            }
        };
        let tool = |(name, description, schema): (String, String, Value)| {
            Tool::new(name, description, schema).expect("the name is valid")
        };
        Request::new(format!("openai-chat/{MODEL}"))
            .messages(self.turns.iter().map(message).collect::<Vec<_>>())
            .tools(self.tools.iter().cloned().map(tool).collect::<Vec<_>>())
    }

    pub fn async_openai(&self) -> CreateChatCompletionRequest {
        serde_json::from_value(self.body()).expect("its types mirror the body")
    }

    pub fn genai(&self) -> genai_chat::ChatRequest {
        let message = |turn: &Turn| match turn {
            Turn::User(text) => genai_chat::ChatMessage::user(text),
            Turn::Assistant(text) => genai_chat::ChatMessage::assistant(text),
            Turn::Call { id, arguments } => vec![genai_chat::ToolCall {
                call_id: id.clone(),
                fn_name: CALLED.into(),
                fn_arguments: arguments.clone(),
                thought_signatures: None,
            }]
            .into(),
            Turn::Result { id, text } => genai_chat::ToolResponse::new(id, text).into(),
        };
        let request = genai_chat::ChatRequest::new(self.turns.iter().map(message).collect());
        self.tools.iter().cloned().fold(request, |request, (name, description, schema)| {
            let tool = genai_chat::Tool::new(name).with_description(description);
            request.append_tool(tool.with_schema(schema))
        })
    }

    pub fn rig(&self) -> CompletionRequest {
        use rig_message::{AssistantContent, AssistantMessage, CallId, Message, ToolName};
        let name = |name: &str| ToolName::new(name).expect("the name is not empty");
        let message = |turn: &Turn| match turn {
            Turn::User(text) => Message::user(text),
            Turn::Assistant(text) => Message::assistant(text),
            Turn::Call { id, arguments } => {
                let call = AssistantContent::tool_call(id, name(CALLED), arguments.clone());
                Message::Assistant(AssistantMessage::new(vec![call]))
            }
            Turn::Result { id, text } => {
                Message::tool_result(CallId::from_wire(id), name(CALLED), text)
            }
        };
        let tool = |(tool, description, parameters): (String, String, Value)| {
            ToolDefinition::new(name(&tool), description, parameters)
        };
        let mut request = CompletionRequest::new("");
        request.chat_history = self.turns.iter().map(message).map(Into::into).collect();
        request.tools(self.tools.iter().cloned().map(tool))
    }
}
