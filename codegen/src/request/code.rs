//! Generated statements that tidy themselves: JSON text runs together, and nothing is asked that
//! an enclosing branch has settled.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::predicate::Test;

/// Parses one of the vocabulary's snippets.
pub(super) fn rust(code: &str) -> TokenStream {
    code.parse().expect("the vocabulary holds only valid tokens")
}

/// Statements that write to `out`.
#[derive(Default)]
pub(super) struct Code(Vec<Step>);

enum Step {
    Put(String),
    Run(TokenStream),
    Branch(Test, Code, Code),
    Return(TokenStream),
}

impl Code {
    /// Writes JSON text. The writer drops a leading comma that directly follows an opening bracket.
    pub(super) fn put(json: impl Into<String>) -> Self {
        Self(vec![Step::Put(json.into())])
    }

    pub(super) fn run(statements: TokenStream) -> Self {
        Self(vec![Step::Run(statements)])
    }

    pub(super) fn give(value: TokenStream) -> Self {
        Self(vec![Step::Return(value)])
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
            _ => {
                let (yes, no) = (yes.given(&test, true), no.given(&test, false));
                Self(vec![Step::Branch(test, yes, no)])
            }
        }
    }

    fn given(self, fact: &Test, holds: bool) -> Self {
        let step = |step| match step {
            Step::Branch(test, yes, no) => match test.given(fact, holds) {
                Test::Always => yes.given(fact, holds),
                Test::Never => no.given(fact, holds),
                test => {
                    Self(vec![Step::Branch(test, yes.given(fact, holds), no.given(fact, holds))])
                }
            },
            step => Self(vec![step]),
        };
        self.0.into_iter().map(step).collect()
    }

    /// As a function's body, which gives false where it does not return.
    pub(super) fn or_false(&self) -> TokenStream {
        if self.returns() { quote!(#self) } else { quote!(#self false) }
    }

    fn returns(&self) -> bool {
        match self.0.last() {
            Some(Step::Return(_)) => true,
            Some(Step::Branch(_, yes, no)) => yes.returns() && no.returns(),
            _ => false,
        }
    }

    /// Takes off the JSON text that it starts with.
    pub(super) fn take_opening(&mut self) -> String {
        let Some(Step::Put(json)) = self.0.first_mut() else { return String::new() };
        let json = std::mem::take(json);
        self.0.remove(0);
        json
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
            Step::Return(value) => quote!(return #value;),
            Step::Branch(test, yes, no) => match &*no.0 {
                [] => quote!(if #test { #yes }),
                [Step::Branch(..)] => quote!(if #test { #yes } else #no),
                _ => quote!(if #test { #yes } else { #no }),
            },
        }));
    }
}
