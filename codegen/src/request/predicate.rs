//! Generated conditions, which fold their constants and what they repeat.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// Tokens that can be compared.
#[derive(Clone)]
pub(super) struct Atom {
    tokens: TokenStream,
    text: String,
}

impl From<TokenStream> for Atom {
    fn from(tokens: TokenStream) -> Self {
        Self { text: tokens.to_string(), tokens }
    }
}

impl ToTokens for Atom {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// A boolean expression, which has the same value wherever one function asks it.
#[derive(Clone, PartialEq)]
pub(super) enum Test {
    Always,
    Never,
    When(Atom),
    Equal(Atom),
    Not(Box<Test>),
    And(Box<[Test; 2]>),
    Or(Box<[Test; 2]>),
    If(Box<[Test; 3]>),
}

impl Test {
    /// A call, a field or a macro.
    pub(super) fn when(test: TokenStream) -> Self {
        Self::When(test.into())
    }

    pub(super) fn equal(left: TokenStream, right: TokenStream) -> Self {
        Self::Equal(quote!(#left == #right).into())
    }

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
        let (yes, no) = (yes.given(&self, true), no.given(&self, false));
        match (self, yes, no) {
            (Always, same, _) | (Never, _, same) | (same, Always, Never) => same,
            (_, yes, no) if yes == no => yes,
            (Not(test), Never, Always) => *test,
            (test, Never, Always) => Not(test.into()),
            (test, yes, Never) => And([test, yes].into()),
            (test, Never, no) => And([test.not(), no].into()),
            (test, Always, no) => Or([test, no].into()),
            (test, yes, Always) => Or([test.not(), yes].into()),
            (test, yes, no) => If([test, yes, no].into()),
        }
    }

    /// What is left of it once it is known whether `fact` holds.
    pub(super) fn given(self, fact: &Self, holds: bool) -> Self {
        match (fact, holds) {
            (Self::Always | Self::Never, _) => self,
            (Self::Not(fact), _) => self.given(fact, !holds),
            (Self::And(both), true) | (Self::Or(both), false) => {
                both.iter().fold(self, |test, fact| test.given(fact, holds))
            }
            _ => self
                .replaced(fact, if holds { &Self::Always } else { &Self::Never })
                .unwrap_or(self),
        }
    }

    /// Itself with `new` for `old`, if it has that anywhere.
    fn replaced(&self, old: &Self, new: &Self) -> Option<Self> {
        let branches = match self {
            _ if self == old => return Some(new.clone()),
            Self::Not(test) => [test, &Self::Never, &Self::Always],
            Self::And(both) => [&both[0], &both[1], &Self::Never],
            Self::Or(both) => [&both[0], &Self::Always, &both[1]],
            Self::If(all) => all.each_ref(),
            _ => return None,
        };
        let changes = branches.map(|branch| (branch.replaced(old, new), branch));
        changes.iter().any(|(change, _)| change.is_some()).then(|| {
            let [test, yes, no] =
                changes.map(|(change, same)| change.unwrap_or_else(|| same.clone()));
            test.choose(yes, no)
        })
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
            Self::When(atom) | Self::Equal(atom) => quote!(#atom),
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
