//! Shows a reply to a person: the answer on stdout, and the rest, dimmed, on stderr.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use tokenwire::{Block, Chunk, ChunkStream, FinishReason, Reply};

use crate::exit::Exit;
use crate::output::{can_redraw, clear_line, note, printable};

pub(crate) async fn show(mut stream: ChunkStream) -> Result<Reply, Exit> {
    let started = Instant::now();
    let mut first_token = None;
    let mut page = Page { mid_line: [false; 2], is_terminal: io::stdout().is_terminal() };
    let mut item = with_spinner(stream.next()).await;
    while let Some(Ok(chunk)) = item {
        first_token.get_or_insert_with(|| started.elapsed());
        match chunk {
            Chunk::TextDelta { text, .. } => page.write(Voice::Answer, &text)?,
            Chunk::ReasoningDelta { text, .. } => page.write(Voice::Aside, &text)?,
            Chunk::BlockEnd { block: Block::ToolCall(call), .. } => {
                let cut = if call.incomplete { " (incomplete)" } else { "" };
                page.end_line(Voice::Answer)?;
                page.write(Voice::Answer, &format!("{}({}){cut}\n", call.name, call.arguments))?;
            }
            _ => {}
        }
        item = stream.next().await;
    }
    page.end_line(Voice::Answer)?;
    page.end_line(Voice::Aside)?;
    if let Some(Err(error)) = item {
        return Err(error.into());
    }
    let reply = stream.reply().await?;
    page.write(Voice::Aside, &summary(&reply, first_token.unwrap_or_default(), started.elapsed()))?;
    Ok(reply)
}

/// Spins on stderr, if that is a terminal, until `work` is done.
///
/// A progress bar pads its line, so the terminal's echo of Ctrl-C would wrap and leave it behind.
async fn with_spinner<T>(mut work: impl Future<Output = T> + Unpin) -> T {
    if !can_redraw() {
        return work.await;
    }
    let mut frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏".chars().cycle();
    loop {
        let outcome = tokio::time::timeout(Duration::from_millis(80), &mut work).await;
        clear_line();
        match outcome {
            Ok(done) => return done,
            Err(_) => drop(write!(io::stderr(), "{}", frames.next().unwrap_or_default())),
        }
    }
}

#[derive(Clone, Copy)]
enum Voice {
    Answer,
    Aside,
}

struct Page {
    /// For each voice, whether its last line has not ended.
    mid_line: [bool; 2],
    is_terminal: bool,
}

impl Page {
    fn write(&mut self, voice: Voice, text: &str) -> io::Result<()> {
        match voice {
            Voice::Answer => self.end_line(Voice::Aside)?,
            Voice::Aside if self.is_terminal => self.end_line(Voice::Answer)?,
            // In a pipe the answer is data, which an aside must not break into lines.
            Voice::Aside => {}
        }
        self.mid_line[voice as usize] = !text.ends_with('\n');
        match voice {
            Voice::Answer if self.is_terminal => write!(io::stdout(), "{}", printable(text))?,
            Voice::Answer => write!(io::stdout(), "{text}")?,
            Voice::Aside => {
                let _ =
                    write!(io::stderr(), "{}", console::style(printable(text)).dim().for_stderr());
            }
        }
        io::stdout().flush()
    }

    fn end_line(&mut self, voice: Voice) -> io::Result<()> {
        match (std::mem::take(&mut self.mid_line[voice as usize]), voice) {
            (false, _) => {}
            (true, Voice::Answer) => writeln!(io::stdout())?,
            (true, Voice::Aside) => note(""),
        }
        Ok(())
    }
}

fn summary(reply: &Reply, first_token: Duration, total: Duration) -> String {
    let mut parts = Vec::new();
    let cached = reply.origin.as_ref().is_some_and(|origin| origin.cached);
    parts.extend(reply.origin.as_ref().map(|origin| format!("{}/{}", origin.route, origin.model)));
    match &reply.finish {
        Some(FinishReason::MaxTokens) => parts.push("cut off at the token limit".into()),
        Some(FinishReason::Other { wire }) => parts.push(format!("ended with {wire}")),
        _ => {}
    }
    if let Some(usage) = reply.usage {
        let some = |count: Option<u64>, what| {
            count.filter(|&count| count > 0).map(|count| format!(" ({count} {what})"))
        };
        let input = usage.prompt_tokens();
        let read = some(usage.cache_read_tokens, "cached").unwrap_or_default();
        let reasoning = some(usage.reasoning_tokens, "reasoning").unwrap_or_default();
        parts.push(format!("{input} tokens in{read}, {} out{reasoning}", usage.output_tokens));
    }
    if cached {
        parts.push("from the cache".into());
    } else {
        parts.push(format!("first token after {:.2} s", first_token.as_secs_f64()));
        // A reply that came in one piece has no pace to measure.
        let streaming = (total - first_token).as_secs_f64();
        if let Some(usage) = reply.usage.filter(|_| streaming > 0.01) {
            parts.push(format!("{:.0} tokens/s", usage.output_tokens as f64 / streaming));
        }
    }
    format!("[{}]\n", parts.join(" · "))
}
