//! The arms of a `match`, and the patterns of a comparison.

use std::collections::BTreeSet;

use super::{Checker, Scope};
use crate::request::template::{Arm, Hole, Pattern};
use crate::request::vocabulary::Type;
use crate::suggest::{one_of, unknown};

impl Checker<'_> {
    pub(super) fn arms(&mut self, subject: &Hole, arms: &[Arm], scope: Scope) {
        self.patterns(subject, arms.iter().flat_map(|arm| &arm.patterns), scope);
        for arm in arms.iter().skip_while(|arm| !arm.patterns.is_empty()).skip(1) {
            self.fail(arm.value.span, "this is never used; put the `_` arm last");
        }
        arms.iter().for_each(|arm| self.value(&arm.value, scope));
    }

    pub(super) fn patterns<'p>(
        &mut self,
        subject: &Hole,
        all: impl Iterator<Item = &'p Pattern>,
        scope: Scope,
    ) {
        let Some(entry) = self.hole(subject, scope) else { return };
        let variants: Vec<_> = match entry.ty {
            Type::Choice(variants) => variants.iter().map(|(name, _)| *name).collect(),
            Type::Text | Type::Word | Type::Json => Vec::new(),
            _ => {
                let help = format!("write `a if {} else b`", entry.name);
                return self.fail(subject.name.span(), format!("this has no variants; {help}"));
            }
        };
        let mut seen = BTreeSet::new();
        for pattern in all {
            let word = pattern.word();
            match pattern {
                _ if !seen.insert(word.clone()) => {
                    self.fail(pattern.span(), format!("`{word}` is matched twice; keep one"));
                }
                Pattern::Variant(_) if variants.is_empty() => {
                    self.fail(
                        pattern.span(),
                        format!("this is text, so write \"{word}\" in quotes"),
                    );
                }
                Pattern::Variant(name) if !variants.contains(&&*word) => {
                    self.errors.push(unknown("variant", name, &variants));
                }
                Pattern::Text(_) if !variants.is_empty() && entry.name != "effort" => {
                    self.fail(pattern.span(), format!("expected {}, unquoted", one_of(&variants)));
                }
                _ => {}
            }
        }
    }
}
