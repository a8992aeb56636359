//! Generated code that tidies itself: tests fold their constants, and JSON text runs together.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// Parses one of the vocabulary's snippets.
pub(super) fn rust(code: &str) -> TokenStream {
    code.parse().expect("the vocabulary holds only valid tokens")
}

/// A boolean expression.
#[derive(Clone)]
pub(super) enum Test {
    Always,
    Never,
    /// Binds at least as tightly as `!`.
    When(TokenStream),
}

impl Test {
    pub(super) fn and(self, other: Self) -> Self {
        self.choose(other, Self::Never)
    }

    pub(super) fn or(self, other: Self) -> Self {
        self.choose(Self::Always, other)
    }

    pub(super) fn not(self) -> Self {
        self.choose(Self::Never, Self::Always)
    }

    /// `if self { yes } else { no }`
    pub(super) fn choose(self, yes: Self, no: Self) -> Self {
        use Test::{Always, Never, When};
        match (self, yes, no) {
            (Always, same, _) | (Never, _, same) | (same, Always, Never) => same,
            (_, Always, Always) => Always,
            (_, Never, Never) => Never,
            (test, Never, Always) => When(quote!(!#test)),
            (test, yes, Never) => When(quote!((#test && #yes))),
            (test, Never, no) => When(quote!((!#test && #no))),
            (test, Always, no) => When(quote!((#test || #no))),
            (test, yes, Always) => When(quote!((!#test || #yes))),
            (test, yes, no) => When(quote!((if #test { #yes } else { #no }))),
        }
    }

    pub(super) fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        tests.into_iter().fold(Self::Never, Self::or)
    }

    /// Wraps an expression that is not constant.
    pub(super) fn map(self, wrap: impl FnOnce(TokenStream) -> TokenStream) -> Self {
        match self {
            Self::When(test) => Self::When(wrap(test)),
            constant => constant,
        }
    }
}

impl ToTokens for Test {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Always => true.to_tokens(tokens),
            Self::Never => false.to_tokens(tokens),
            Self::When(test) => test.to_tokens(tokens),
        }
    }
}

/// Statements that write to `out`.
#[derive(Default)]
pub(super) struct Code(Vec<Step>);

enum Step {
    Put(String),
    Run(TokenStream),
}

impl Code {
    /// Writes JSON text. The writer drops a leading comma that directly follows an opening bracket.
    pub(super) fn put(json: impl Into<String>) -> Self {
        Self(vec![Step::Put(json.into())])
    }

    pub(super) fn run(statements: TokenStream) -> Self {
        Self(vec![Step::Run(statements)])
    }

    pub(super) fn then(mut self, next: Self) -> Self {
        for step in next.0 {
            match (self.0.last_mut(), step) {
                (Some(Step::Put(before)), Step::Put(json)) => {
                    let is_first = before.ends_with(['{', '[']);
                    before.push_str(json.strip_prefix(',').filter(|_| is_first).unwrap_or(&json));
                }
                (_, step) => self.0.push(step),
            }
        }
        self
    }

    pub(super) fn between(self, open: &str, close: &str) -> Self {
        Self::put(open).then(self).then(Self::put(close))
    }

    pub(super) fn when(self, test: Test) -> Self {
        Self::choose(test, self, Self::default())
    }

    pub(super) fn choose(test: Test, yes: Self, no: Self) -> Self {
        match test {
            Test::Always => yes,
            Test::Never => no,
            _ if no.is_empty() => Self::run(quote!(if #test { #yes })),
            _ => Self::run(quote!(if #test { #yes } else { #no })),
        }
    }

    /// Takes off the JSON text that it starts with.
    pub(super) fn take_opening(&mut self) -> String {
        let Some(Step::Put(json)) = self.0.first_mut() else { return String::new() };
        let json = std::mem::take(json);
        self.0.remove(0);
        json
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<Self> for Code {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), Self::then)
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(|step| match step {
            Step::Put(json) => match json.as_bytes() {
                &[byte] if byte != b',' => {
                    let byte = proc_macro2::Literal::byte_character(byte);
                    quote!(out.put_byte(#byte);)
                }
                _ => quote!(out.put(#json);),
            },
            Step::Run(statements) => statements.clone(),
        }));
    }
}
