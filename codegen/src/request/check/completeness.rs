//! What the templates as a whole leave out.

use proc_macro2::Span;
use syn::Error;

use super::Checker;
use crate::request::vocabulary::{FEATURES, KINDS, template_name};

impl Checker<'_> {
    /// No option is dropped silently, and no template is there for nothing.
    pub(super) fn completeness(&mut self, body: Span, item: Span) {
        if !self.reached.contains("turns") {
            return self.fail(body, "`body` has no conversation; add `\"messages\": turns`");
        }
        let holders = ["user", "assistant", "tool_result"].into_iter();
        for holder in holders.filter(|holder| !self.placed.contains(&("text", holder))) {
            if let Some(template) = self.request.templates.get(holder)
                && self.reached.contains(holder)
            {
                let message = format!("`{holder}` drops its text; add `text` or `..blocks(text)`");
                self.errors.push(Error::new(template.span, message));
            }
        }
        for name in &self.request.own {
            if !template_name(name).is_some_and(|name| self.reached.contains(name)) {
                let usage = match name.to_string().as_str() {
                    "tool" => "`tools` to `body`".into(),
                    kind => format!("`..blocks({kind})` to a turn"),
                };
                self.fail(name.span(), format!("nothing uses `{name}`; add {usage}, or remove it"));
            }
        }
        for feature in FEATURES {
            let name = feature.name;
            let is_mapped = match KINDS.iter().any(|(kind, _)| *kind == name) {
                true => self
                    .placed
                    .iter()
                    .any(|(kind, holder)| *kind == name && *holder != "tool_result"),
                false => self.reached.contains(name),
            };
            if !is_mapped && !self.request.left_out.contains_key(name) {
                let list = if feature.is_hint { "omits" } else { "unsupported" };
                let help = format!("write `{}`, or add `{list}({name})`", feature.example);
                self.fail(item, format!("`{name}` is neither mapped nor left out; {help}"));
            }
        }
    }
}
