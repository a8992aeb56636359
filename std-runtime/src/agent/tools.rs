//! The functions that a model may call.

use std::{collections::HashMap, fmt, panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::schema;
use crate::{Block, BoxFuture, Error, Json, List, McpName, Tool, ToolCall, ToolResult};

type Content = Vec<Block<'static>>;
type Handler = dyn Fn(&str) -> BoxFuture<'static, Result<Content, String>> + Send + Sync;

/// A set of tools, offered to the model in the order in which they were added.
///
/// A tool's error goes to the model, in the words of its `Display`.
#[derive(Clone, Default)]
pub struct Tools {
    definitions: Vec<Tool<'static>>,
    entries: HashMap<String, Entry>,
}

#[derive(Clone)]
struct Entry {
    handler: Arc<Handler>,
    origin: Option<Arc<McpTool>>,
}

/// A tool as an MCP server lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpTool {
    /// What the application calls the server.
    pub server: String,
    /// What the server calls the tool.
    pub name: String,
    /// Tells the model when to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub input_schema: Json<'static>,
}

impl Tools {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an async function of an argument struct, whose doc comments the model also sees.
    ///
    /// A string that it returns goes to the model as it is, and anything else as JSON.
    ///
    /// # Errors
    /// `INVALID_REQUEST` if the name is invalid or taken, or the arguments are not a JSON object.
    pub fn tool<A, O, E, F>(
        self,
        name: &str,
        description: &str,
        function: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Result<Self, Error>
    where
        A: DeserializeOwned + JsonSchema,
        O: Serialize,
        E: fmt::Display,
        F: Future<Output = Result<O, E>> + Send + 'static,
    {
        let parameters = schema::of_arguments::<A>().ok_or_else(|| {
            Error::invalid(format!(
                "the arguments of the tool {name:?} must be a struct with named fields; \
                 for none, use `struct NoArguments {{}}`"
            ))
        })?;
        let tool = Tool::new(name.to_owned(), description.to_owned(), parameters)
            .map_err(|error| Error::invalid(format!("{name:?}: {error}")).with_source(error))?;
        self.tool_with_blocks(tool, move |arguments| {
            function(arguments).map(|output| render(&output.map_err(|error| error.to_string())?))
        })
    }

    /// Adds a tool with a schema of your own, whose result may have images and documents.
    ///
    /// # Errors
    /// `INVALID_REQUEST` if the name is taken.
    pub fn tool_with_blocks<A, E, F>(
        self,
        tool: Tool<'static>,
        function: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Result<Self, Error>
    where
        A: DeserializeOwned,
        E: fmt::Display,
        F: Future<Output = Result<Vec<Block<'static>>, E>> + Send + 'static,
    {
        self.insert(tool, Entry { handler: handler(function), origin: None })
    }

    /// Adds an MCP server's tool under its [`McpName`]. `function` gets the tool as the server
    /// knows it, with the model's arguments, to pass on to your MCP client.
    ///
    /// # Errors
    /// `INVALID_REQUEST` if the set has this tool already.
    pub fn mcp<E, F>(
        self,
        tool: McpTool,
        function: impl Fn(Arc<McpTool>, serde_json::Map<String, Value>) -> F + Send + Sync + 'static,
    ) -> Result<Self, Error>
    where
        E: fmt::Display,
        F: Future<Output = Result<Vec<Block<'static>>, E>> + Send + 'static,
    {
        let definition = Tool {
            name: McpName::new(&tool.server, &tool.name).tool_name().into_owned(),
            description: tool.description.clone().into(),
            parameters: tool.input_schema.clone(),
        };
        let tool = Arc::new(tool);
        let origin = Some(tool.clone());
        let handler = handler(move |arguments| function(tool.clone(), arguments));
        self.insert(definition, Entry { handler, origin })
    }

    /// The MCP tool behind a public name.
    pub fn origin(&self, name: &str) -> Option<&McpTool> {
        self.entries.get(name)?.origin.as_deref()
    }

    /// The tools as a request offers them.
    pub fn definitions(&self) -> List<'static, Tool<'static>> {
        self.definitions.clone().into()
    }

    /// Runs a call. An incomplete call, an unknown tool, bad arguments, a tool's error and its
    /// panic each give an error result from which the model can recover.
    pub async fn call(&self, call: &ToolCall<'static>) -> ToolResult<'static> {
        if call.incomplete {
            return failed(call, "The call was cut off or is not valid JSON, so it was not run.");
        }
        let Some(entry) = self.entries.get(call.name.as_str()) else {
            let names: Vec<_> = self.definitions.iter().map(|tool| tool.name.as_str()).collect();
            return failed(call, &format!("There is no tool {:?}, only {names:?}.", call.name));
        };
        let running = AssertUnwindSafe(async { (entry.handler)(&call.arguments).await });
        match running.catch_unwind().await {
            Ok(Ok(content)) => ToolResult {
                tool_call_id: call.id.clone(),
                content: content.into(),
                is_error: false,
            },
            Ok(Err(reason)) => failed(call, &reason),
            // The panic hook has shown the message, which was not written for a provider's eyes.
            Err(_) => failed(call, "The tool crashed."),
        }
    }

    fn insert(mut self, tool: Tool<'static>, entry: Entry) -> Result<Self, Error> {
        if self.entries.insert(tool.name.to_string(), entry).is_some() {
            return Err(Error::invalid(format!("there are two tools named `{}`", tool.name)));
        }
        self.definitions.push(tool);
        Ok(self)
    }
}

/// The text says that it is an error too, since several dialects have no flag for that.
pub(super) fn failed(call: &ToolCall<'static>, reason: &str) -> ToolResult<'static> {
    let content = [Block::text(format!("Error: {reason}"))].into();
    ToolResult { tool_call_id: call.id.clone(), content, is_error: true }
}

fn handler<A, E, F>(function: impl Fn(A) -> F + Send + Sync + 'static) -> Arc<Handler>
where
    A: DeserializeOwned,
    E: fmt::Display,
    F: Future<Output = Result<Content, E>> + Send + 'static,
{
    Arc::new(move |arguments| match serde_json::from_str(arguments) {
        Ok(arguments) => function(arguments).map(|done| done.map_err(|e| e.to_string())).boxed(),
        Err(error) => {
            let reason = format!("The arguments do not fit the tool's schema: {error}");
            std::future::ready(Err(reason)).boxed()
        }
    })
}

fn render(output: &impl Serialize) -> Result<Content, String> {
    let json = serde_json::to_string(output)
        .map_err(|error| format!("The tool ran, but its result is not JSON: {error}"))?;
    Ok(vec![Block::text(serde_json::from_str::<String>(&json).unwrap_or(json))])
}

impl fmt::Debug for Tools {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.definitions.iter().map(|tool| tool.name.as_str())).finish()
    }
}
