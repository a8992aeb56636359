//! A reply as a value of a Rust type.

use std::{fmt, marker::PhantomData};

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::schema;
use crate::{
    BoxFuture, Call, Chunk, ChunkStream, Error, ErrorCode, FinishReason, PartialJson, Provider,
    Reply, ResponseFormat,
};

/// Structured output from any [`Provider`].
pub trait Extract: Provider {
    /// Asks for a `T`. Await the result, or first watch it grow with [`Extraction::partial`].
    ///
    /// The schema of `T` is added to the system prompt, and replaces the request's response format.
    /// A route that cannot take a schema is asked for JSON, and failing that for plain text. In
    /// each case only a reply that deserialises as `T` is a success.
    ///
    /// ```no_run
    /// # use tokenwire::{Client, Error, Extract, Request};
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct City {
    ///     name: String,
    /// }
    ///
    /// # async fn example(client: Client) -> Result<(), Error> {
    /// let request = Request::new("openai/gpt-5").user("Where is the Louvre?");
    /// let city = client.extract::<City>(request).await?;
    /// # Ok(()) }
    /// ```
    fn extract<T: DeserializeOwned + JsonSchema>(&self, call: impl Into<Call>)
    -> Extraction<'_, T>;
}

impl<P: Provider + ?Sized> Extract for P {
    fn extract<T: DeserializeOwned + JsonSchema>(
        &self,
        call: impl Into<Call>,
    ) -> Extraction<'_, T> {
        let direct = schema::of_reply::<T>();
        let wrapped = direct.is_none();
        let schema = direct.or_else(schema::of_reply::<Wrapped<T>>).expect("a struct is an object");

        let mut call = call.into();
        let request = call.request_mut();
        let own = request.system.as_ref().map(|text| format!("{text}\n\n")).unwrap_or_default();
        let ask = "Reply with nothing but one JSON object that fits this JSON Schema:";
        request.system = Some(format!("{own}{ask}\n{schema}").into());
        request.response_format = Some(ResponseFormat::Schema { name: "result".into(), schema });
        let open = Box::new(|call| self.stream(call));
        Extraction { open, call, wrapped, stream: None, view: None, result: PhantomData }
    }
}

// Providers want an object at the top, so any other type travels inside one.
#[derive(Deserialize, JsonSchema)]
struct Wrapped<T> {
    value: T,
}

/// A `T` on its way. Awaiting it gives the value; see [`Extract::extract`].
#[must_use = "nothing is sent until it is awaited"]
pub struct Extraction<'p, T> {
    open: Box<dyn Fn(Call) -> ChunkStream + Send + 'p>,
    call: Call,
    wrapped: bool,
    stream: Option<ChunkStream>,
    /// Starts at the first `{`, after any code fence.
    view: Option<PartialJson>,
    result: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Extraction<'_, T> {
    /// Waits for more of the value and returns all of it so far, or `None` once the reply has
    /// ended, well or not. This is a preview: awaiting the extraction gives the verdict.
    pub async fn partial(&mut self) -> Option<&Value> {
        while let Some(Ok(chunk)) = self.next().await {
            let Chunk::TextDelta { text, .. } = chunk else { continue };
            let start = if self.view.is_some() { Some(0) } else { text.find('{') };
            let Some(start) = start else { continue };
            let view = self.view.get_or_insert_default();
            let revision = view.revision();
            // The delta that ends the value may go on with a fence, which is no JSON.
            let _ = view.push(&text[start..]);
            if view.revision() > revision {
                let value = self.view.as_ref()?.value();
                return Some(if self.wrapped { &value["value"] } else { value });
            }
        }
        None
    }

    /// The value, with the reply that held it and so its usage.
    ///
    /// # Errors
    /// The call's own failure; `LIMIT_EXCEEDED` if the token limit cut the value; otherwise
    /// `MALFORMED_RESPONSE` if the reply is not a `T`. [`Error::partial`] has the reply.
    pub async fn with_reply(mut self) -> Result<(T, Reply), Error> {
        // With no preview under way, a reply that breaks halfway may start again.
        self.call = self.call.whole();
        while self.next().await.is_some() {}
        let reply = self.stream.expect("`next` opened the stream").reply().await?;
        let text = reply.text();
        let json = unfenced(&text);
        let parsed = match self.wrapped {
            true => serde_json::from_str(json).map(|Wrapped { value }| value),
            false => serde_json::from_str(json),
        };
        let cause = match parsed {
            Ok(value) => return Ok((value, reply)),
            Err(cause) => cause,
        };
        let error = if reply.finish == Some(FinishReason::MaxTokens) {
            Error::new(
                ErrorCode::LimitExceeded,
                "the token limit cut the value; raise `max_tokens`",
            )
        } else {
            let message = format!("the reply does not fit the requested type: {cause}");
            Error::new(ErrorCode::MalformedResponse, message)
        };
        Err(error.with_source(cause).with_origin(reply.origin.clone()).with_partial(reply))
    }

    async fn next(&mut self) -> Option<Result<Chunk, Error>> {
        loop {
            let stream = self.stream.get_or_insert_with(|| (self.open)(self.call.clone()));
            let item = stream.next().await?;
            let refused = item.as_ref().is_err_and(|error| {
                error.code() == ErrorCode::Unsupported && error.partial().blocks.is_empty()
            });
            self.call.request_mut().response_format = match self.call.request().response_format {
                Some(ResponseFormat::Schema { .. }) if refused => Some(ResponseFormat::Json),
                Some(_) if refused => None,
                _ => return Some(item),
            };
            self.stream = None;
        }
    }
}

/// The inside of the code fence that an unconstrained model may put around its JSON.
fn unfenced(text: &str) -> &str {
    let fenced = text.split_once("```").and_then(|(_, rest)| rest.rsplit_once("```"));
    match fenced {
        Some((inside, _)) if !text.trim_start().starts_with('{') => {
            inside.trim_start_matches(|c: char| c.is_ascii_alphabetic())
        }
        _ => text,
    }
}

impl<'p, T: DeserializeOwned + 'p> IntoFuture for Extraction<'p, T> {
    type Output = Result<T, Error>;
    type IntoFuture = BoxFuture<'p, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { Ok(self.with_reply().await?.0) })
    }
}

impl<T> fmt::Debug for Extraction<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extraction").field("stream", &self.stream).finish_non_exhaustive()
    }
}
