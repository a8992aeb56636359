//! Finds rules that cannot be what their author meant.

use syn::Error;

use super::lower::Rule;
use super::syntax::On;

/// `rules` are those of one shape, or those for whole events, as lowered from `ons`.
pub(super) fn find(ons: &[&On], rules: &[Rule]) -> Vec<Error> {
    let mut errors = Vec::new();
    let mut chain_start = 0;
    for (at, (on, rule)) in ons.iter().zip(rules).enumerate() {
        let mut complain = |span, help| errors.push(Error::new(span, help));
        if !rule.otherwise {
            chain_start = at;
        } else if at == 0 {
            complain(on.span, "`else` needs a rule of the same shape before it; remove it");
        } else if rules[chain_start..at].iter().any(|earlier| covers(earlier, rule)) {
            complain(on.span, "a rule before this `else` applies whenever it would; swap the two");
        }
        if !rule.has_condition() && rule.triggers.is_empty() {
            complain(on.span, "this rule never applies; give it a condition or a value to capture");
        } else if rule.steps.is_empty() && rules.get(at + 1).is_none_or(|next| !next.otherwise) {
            complain(on.span, "this rule does nothing; capture a value, or add `=>` and a verb");
        }
        for (nth, &(node, span)) in rule.content.iter().enumerate() {
            let rivals = rules[..chain_start].iter().filter(|earlier| !excludes(earlier, rule));
            let mut taken = rivals.flat_map(|earlier| &earlier.content).chain(&rule.content[..nth]);
            if taken.any(|&(other, _)| other == node) {
                let help = "this value is captured twice for one event, so its text would be \
                            repeated; tell the rules apart by a literal, or start this one with `else`";
                complain(span, help);
            }
        }
    }
    errors
}

/// Whether no event can meet the conditions of both.
fn excludes(one: &Rule, other: &Rule) -> bool {
    let names_differ = one.event.is_some() && other.event.is_some() && one.event != other.event;
    names_differ
        || one.literals.iter().any(|(node, texts)| {
            let mut rivals = other.literals.iter().filter(|(other, _)| other == node);
            rivals.any(|(_, others)| !others.iter().any(|text| texts.contains(text)))
        })
}

/// Whether every event that meets the conditions of `later` meets those of `earlier`.
fn covers(earlier: &Rule, later: &Rule) -> bool {
    earlier.has_condition()
        && (earlier.event.is_none() || earlier.event == later.event)
        && earlier.required.iter().all(|node| {
            later.required.contains(node) || later.literals.iter().any(|(other, _)| other == node)
        })
        && earlier.literals.iter().all(|(node, texts)| {
            let mut narrower = later.literals.iter().filter(|(other, _)| other == node);
            narrower.any(|(_, others)| others.iter().all(|text| texts.contains(text)))
        })
}
