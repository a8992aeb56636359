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
    /// A call, a field or a macro.
    When(TokenStream),
    Equal(TokenStream, TokenStream),
    Not(Box<Test>),
    And(Box<[Test; 2]>),
    Or(Box<[Test; 2]>),
    If(Box<[Test; 3]>),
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
        use Test::{Always, And, If, Never, Not, Or};
        match (self, yes, no) {
            (Always, same, _) | (Never, _, same) | (same, Always, Never) => same,
            (_, yes, no) if quote!(#yes).to_string() == quote!(#no).to_string() => yes,
            (Not(test), Never, Always) => *test,
            (test, Never, Always) => Not(test.into()),
            (test, yes, Never) => And([test, yes].into()),
            (test, Never, no) => And([test.not(), no].into()),
            (test, Always, no) => Or([test, no].into()),
            (test, yes, Always) => Or([test.not(), yes].into()),
            (test, yes, no) => If([test, yes, no].into()),
        }
    }

    pub(super) fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        tests.into_iter().fold(Self::Never, Self::or)
    }

    /// How tightly it binds.
    fn precedence(&self) -> u8 {
        match self {
            Self::If(_) => 0,
            Self::Or(_) => 1,
            Self::And(_) => 2,
            Self::Equal(..) => 3,
            Self::Always | Self::Never | Self::When(_) | Self::Not(_) => 4,
        }
    }
}

impl ToTokens for Test {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let operand = |inner: &Self| match inner.precedence() < self.precedence() {
            true => quote!((#inner)),
            false => quote!(#inner),
        };
        tokens.extend(match self {
            Self::Always => quote!(true),
            Self::Never => quote!(false),
            Self::When(test) => test.clone(),
            Self::Equal(left, right) => quote!(#left == #right),
            Self::Not(inner) => quote!(!).into_iter().chain(operand(inner)).collect(),
            Self::And(both) | Self::Or(both) => {
                let [left, right] = both.each_ref().map(operand);
                if matches!(self, Self::And(_)) {
                    quote!(#left && #right)
                } else {
                    quote!(#left || #right)
                }
            }
            Self::If(all) => {
                let [test, yes, no] = &**all;
                quote!(if #test { #yes } else { #no })
            }
        });
    }
}

/// Statements that write to `out`.
#[derive(Default)]
pub(super) struct Code(Vec<Step>);

enum Step {
    Put(String),
    Run(TokenStream),
    /// One `if`, with any `else`.
    Branch(TokenStream),
}

impl Code {
    /// Writes JSON text. The writer drops a leading comma that directly follows an opening bracket.
    pub(super) fn put(json: impl Into<String>) -> Self {
        Self(vec![Step::Put(json.into())])
    }

    pub(super) fn run(statements: TokenStream) -> Self {
        Self(vec![Step::Run(statements)])
    }

    fn branch(statement: TokenStream) -> Self {
        Self(vec![Step::Branch(statement)])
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
            _ if no.is_empty() => Self::branch(quote!(if #test { #yes })),
            // A lone `if` makes an `else if`.
            _ if matches!(&*no.0, [Step::Branch(_)]) => {
                Self::branch(quote!(if #test { #yes } else #no))
            }
            _ => Self::branch(quote!(if #test { #yes } else { #no })),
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
            Step::Run(statements) | Step::Branch(statements) => statements.clone(),
        }));
    }
}
