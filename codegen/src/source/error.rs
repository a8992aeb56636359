//! Mistakes in source text, by line and column.

use std::fmt;

/// Everything that is wrong with some source.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// In the order of the source. There is at least one.
    pub mistakes: Vec<Mistake>,
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Mistake {
    /// The line of the offending token, from 1.
    pub line: usize,
    /// Its column in characters, from 1.
    pub column: usize,
    /// What is wrong, and how to mend it.
    pub message: String,
}

impl Error {
    pub(super) fn new(errors: impl IntoIterator<Item = syn::Error>) -> Self {
        let mistake = |error: syn::Error| {
            let start = error.span().start();
            Mistake { line: start.line, column: start.column + 1, message: error.to_string() }
        };
        let mut mistakes: Vec<_> = errors.into_iter().flatten().map(mistake).collect();
        mistakes.sort();
        mistakes.dedup();
        Self { mistakes }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, Mistake { line, column, message }) in self.mistakes.iter().enumerate() {
            write!(f, "{}{line}:{column}: {message}", if i == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// As readable as `Display`, since this is what a build script's `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
