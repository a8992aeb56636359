//! What is asked of a model.

use crate::{Effort, Extra, List, Message, PromptCache, ResponseFormat, Text, Tool, ToolChoice};

/// A conversation, with the options for the model's next turn.
///
/// A route refuses an option that it cannot honour, with `UNSUPPORTED` and before any I/O.
///
/// ```
/// # use tokenwire_core::{Block, Message, Request, Role};
/// // Nothing here allocates. With the `alloc` feature, `.user("Hello")` does the same.
/// let content = [Block::text("Hello")];
/// let messages = [Message::new(Role::User, &content)];
/// let request = Request::new("deepseek/deepseek-v4-flash").messages(&messages).max_tokens(100);
/// assert_eq!(request.route, "deepseek");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase", deny_unknown_fields))]
#[non_exhaustive]
pub struct Request<'a> {
    /// The name of the route. It is not part of the JSON form.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub route: Text<'a>,
    /// The model, as the provider names it. It is not part of the JSON form.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub model: Text<'a>,
    /// The conversation so far.
    pub messages: List<'a, Message<'a>>,
    /// The system prompt.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub system: Option<Text<'a>>,
    /// The tools on offer.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "List::has_none"))]
    pub tools: List<'a, Tool<'a>>,
    /// Whether the model must call one.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub tool_choice: Option<ToolChoice<'a>>,
    /// The sampling temperature, which is sent to six decimal places.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub temperature: Option<f32>,
    /// The most tokens to generate.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub max_tokens: Option<u32>,
    /// Texts that end the reply.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "List::has_none"))]
    pub stop: List<'a, Text<'a>>,
    /// How much the model should reason.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub reasoning_effort: Option<Effort<'a>>,
    /// The form that the reply must take.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub response_format: Option<ResponseFormat<'a>>,
    /// A hint that asks the provider to cache the prompt's prefix.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub cache: Option<PromptCache>,
    /// A hint that tells the provider which requests belong together.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub session_id: Option<Text<'a>>,
    /// Raw body fields, by route. Where two name the same field, the later one wins.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "List::has_none"))]
    #[cfg_attr(feature = "serde", serde(with = "super::serde::extra"))]
    pub extra: List<'a, Extra<'a>>,
}

impl<'a> Request<'a> {
    /// An empty conversation with `route/model`. The model's name may contain more slashes.
    pub fn new(target: impl Into<Text<'a>>) -> Self {
        Self::default().target(target)
    }

    /// Sends the request to `route/model`. With no slash, it names a model and no route.
    #[must_use]
    pub fn target(self, target: impl Into<Text<'a>>) -> Self {
        let target = target.into();
        let (route, model) = target.split_once(b'/').unwrap_or((Text::default(), target));
        Self { route, model, ..self }
    }

    /// Sets the whole conversation.
    #[must_use]
    pub fn messages(self, messages: impl Into<List<'a, Message<'a>>>) -> Self {
        Self { messages: messages.into(), ..self }
    }

    /// Sets the system prompt.
    #[must_use]
    pub fn system(self, text: impl Into<Text<'a>>) -> Self {
        Self { system: Some(text.into()), ..self }
    }

    /// Sets the tools on offer.
    #[must_use]
    pub fn tools(self, tools: impl Into<List<'a, Tool<'a>>>) -> Self {
        Self { tools: tools.into(), ..self }
    }

    /// Sets whether the model must call a tool.
    #[must_use]
    pub fn tool_choice(self, choice: ToolChoice<'a>) -> Self {
        Self { tool_choice: Some(choice), ..self }
    }

    /// Sets the sampling temperature.
    #[must_use]
    pub fn temperature(self, temperature: f32) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Sets the most tokens to generate.
    #[must_use]
    pub fn max_tokens(self, tokens: u32) -> Self {
        Self { max_tokens: Some(tokens), ..self }
    }

    /// Sets how much the model should reason.
    #[must_use]
    pub fn reasoning_effort(self, effort: Effort<'a>) -> Self {
        Self { reasoning_effort: Some(effort), ..self }
    }

    /// Sets the form that the reply must take.
    #[must_use]
    pub fn response_format(self, format: ResponseFormat<'a>) -> Self {
        Self { response_format: Some(format), ..self }
    }

    /// Asks the provider to cache the prompt's prefix.
    #[must_use]
    pub fn cache(self, retention: PromptCache) -> Self {
        Self { cache: Some(retention), ..self }
    }

    /// Tells the provider which session the request belongs to.
    #[must_use]
    pub fn session_id(self, id: impl Into<Text<'a>>) -> Self {
        Self { session_id: Some(id.into()), ..self }
    }
}

#[cfg(feature = "alloc")]
impl<'a> Request<'a> {
    /// Adds a user's text to the conversation.
    #[must_use]
    pub fn user(self, text: impl Into<Text<'a>>) -> Self {
        self.message(Message::user(text))
    }

    /// Adds a message, or a [`Reply`](crate::Reply), to the conversation.
    #[must_use]
    pub fn message(mut self, message: impl Into<Message<'a>>) -> Self {
        self.messages.push(message.into());
        self
    }

    /// Adds a tool.
    #[must_use]
    pub fn tool(mut self, tool: Tool<'a>) -> Self {
        self.tools.push(tool);
        self
    }

    /// Adds a text that ends the reply.
    #[must_use]
    pub fn stop(mut self, text: impl Into<Text<'a>>) -> Self {
        self.stop.push(text.into());
        self
    }

    /// Adds raw body fields for one route. See [`Extra`].
    #[must_use]
    pub fn extra(mut self, route: impl Into<Text<'a>>, fields: impl Into<crate::Json<'a>>) -> Self {
        self.extra.push(Extra { route: route.into(), fields: fields.into() });
        self
    }

    /// Copies whatever is borrowed.
    pub fn into_owned(self) -> Request<'static> {
        Request {
            route: self.route.into_owned(),
            model: self.model.into_owned(),
            messages: self.messages.map(Message::into_owned),
            system: self.system.map(Text::into_owned),
            tools: self.tools.map(|tool| Tool {
                name: tool.name.into_owned(),
                description: tool.description.into_owned(),
                parameters: tool.parameters.into_owned(),
            }),
            tool_choice: self.tool_choice.map(|choice| match choice {
                ToolChoice::Auto => ToolChoice::Auto,
                ToolChoice::None => ToolChoice::None,
                ToolChoice::Required => ToolChoice::Required,
                ToolChoice::Named(name) => ToolChoice::Named(name.into_owned()),
            }),
            temperature: self.temperature,
            max_tokens: self.max_tokens,
            stop: self.stop.map(Text::into_owned),
            reasoning_effort: self.reasoning_effort.map(|e| Effort::new(Text::copy(e.as_str()))),
            response_format: self.response_format.map(|format| match format {
                ResponseFormat::Json => ResponseFormat::Json,
                ResponseFormat::Schema { name, schema } => {
                    ResponseFormat::Schema { name: name.into_owned(), schema: schema.into_owned() }
                }
            }),
            cache: self.cache,
            session_id: self.session_id.map(Text::into_owned),
            extra: self.extra.map(|extra| Extra {
                route: extra.route.into_owned(),
                fields: extra.fields.into_owned(),
            }),
        }
    }
}
