//! The `chat` command: one reply, or a conversation.

mod cache;
mod conversation;
mod prompt;
pub(crate) mod view;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use tokenwire::{
    Attachment, Block, CancellationToken, ChunkStream, Client, Effort, Message, Reply, Request,
    Role,
};
use tokio::{signal::ctrl_c, task::spawn_blocking};

use crate::{connection::Connection, exit::Exit, input, json_lines::JsonLines, output::note};

#[derive(Args)]
pub(crate) struct Chat {
    /// What to ask; piped input is added after it. With neither, a conversation starts
    prompt: Vec<String>,
    /// The whole request as JSON; a prompt is added to its messages
    #[arg(long, value_name = "FILE")]
    request: Option<PathBuf>,
    /// The system prompt
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,
    /// An image, a PDF or a text file to send with the prompt; may be repeated
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// The sampling temperature
    #[arg(long, value_name = "T")]
    temperature: Option<f32>,
    /// The most tokens to generate
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// How much to reason: off, minimal, low, medium, high, max, or a vendor's own word
    #[arg(long, value_name = "LEVEL")]
    reasoning_effort: Option<String>,
    /// Print the chunks, one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    caching: cache::Caching,
}

impl Chat {
    pub(crate) async fn run(self) -> Result<(), Exit> {
        let (client, request, content) = match self.gather().await {
            Ok(gathered) => gathered,
            Err(Exit::Call(error)) => return self.show(ChunkStream::failed(error)).await.map(drop),
            Err(exit) => return Err(exit),
        };
        if self.caching.is_bypassed(request.temperature) {
            note("the cache takes only requests with --temperature 0, unless you add --cache-all");
        }
        if self.prompt.is_empty() && self.request.is_none() && io::stdin().is_terminal() {
            return self.converse(&client, request, content).await;
        }
        let request = match (content.is_empty(), &self.request) {
            (true, None) => {
                return Err(Exit::Usage("give a prompt, piped input or --request".into()));
            }
            (true, Some(_)) => request,
            (false, _) => request.message(Message::new(Role::User, content)),
        };
        self.show(client.stream(request)).await.map(drop)
    }

    /// The client, the request so far, and the content of the user's next message.
    async fn gather(&self) -> Result<(Client, Request<'static>, Vec<Block<'static>>), Exit> {
        let client = self.caching.apply(self.connection.builder()?)?.build()?;
        let request = self.request.as_deref().map(input::request).transpose()?;
        let mut request = request.unwrap_or_default().target(self.connection.model.clone());
        request.system = self.system.clone().map(Into::into).or(request.system);
        request.temperature = self.temperature.or(request.temperature);
        request.max_tokens = self.max_tokens.or(request.max_tokens);
        let effort = self.reasoning_effort.clone().map(Effort::new);
        request.reasoning_effort = effort.or(request.reasoning_effort);

        if let Some(missing) = self.attach.iter().find(|file| !file.exists()) {
            return Err(Exit::Usage(format!("there is no file {}", missing.display())));
        }
        let files = self.attach.iter().map(Attachment::file);
        let mut content = client.settings().attachments.load(files).await?;
        let is_piped = self.request.is_none() && !io::stdin().is_terminal();
        let prompt = self.prompt.join(" ");
        let reads_stdin = is_piped || prompt == "-";
        let piped = if reads_stdin { Some(piped_input().await?) } else { None };
        let parts = Some(prompt).filter(|prompt| prompt != "-").into_iter().chain(piped);
        let parts: Vec<_> = parts.filter(|part| !part.trim().is_empty()).collect();
        if !parts.is_empty() {
            content.push(Block::text(parts.join("\n\n")));
        }
        Ok((client, request, content))
    }

    /// Prints a reply. Ctrl-C cancels it, and its blocks are still closed.
    async fn show(&self, stream: ChunkStream) -> Result<Reply, Exit> {
        let token = CancellationToken::new();
        let stream = stream.cancel_on(token.clone());
        let mut shown = std::pin::pin!(async {
            if self.json { print_json(stream).await } else { view::show(stream).await }
        });
        tokio::select! {
            biased;
            Ok(()) = ctrl_c() => token.cancel(),
            reply = &mut shown => return reply,
        }
        shown.await
    }
}

async fn print_json(mut stream: ChunkStream) -> Result<Reply, Exit> {
    let mut out = JsonLines::new();
    while let Some(chunk) = stream.next().await {
        out.push(&chunk.unwrap_or_else(|error| error.to_chunk()));
        out.flush()?;
    }
    Ok(stream.reply().await?)
}

async fn piped_input() -> Result<String, Exit> {
    let mut reading = spawn_blocking(|| input::text(Path::new("-")));
    let read = match tokio::time::timeout(Duration::from_secs(2), &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            note("waiting for standard input to end; add `< /dev/null` if there is none");
            reading.await
        }
    };
    read.map_err(io::Error::from)?
}
