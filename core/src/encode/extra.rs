//! The raw fields that a request adds to the body.

use super::{Context, Writer};
use crate::Extra;
use crate::json::{Member, Members};

/// The one field that adds to ours, where any other replaces.
fn adds_tools(field: &Member<'_>) -> bool {
    field.key == "tools" && field.value.as_bytes().first() == Some(&b'[')
}

impl<'a> Context<'a> {
    /// The fields of `extra`, or none if it is for another route.
    #[inline(never)]
    fn fields(&self, extra: &'a Extra<'a>) -> Members<'a> {
        if extra.route == self.route { extra.fields.members() } else { Members::new("") }
    }

    /// Whether a field of `extras` replaces `key`, which may run on past its closing quote.
    #[inline(never)]
    fn replaces(&self, extras: &'a [Extra<'a>], key: &[u8], places_tools: bool) -> bool {
        for extra in extras {
            let mut fields = self.fields(extra);
            while let Some(field) = &fields.next() {
                if matches!(key.strip_prefix(field.key.as_bytes()), Some([] | [b'"', ..]))
                    && !(places_tools && adds_tools(field))
                {
                    return true;
                }
            }
        }
        false
    }

    /// Starts a field of the body with `opening`, which begins `,"key":`, unless `extra` has it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn field(&self, out: &mut Writer<'_>, opening: &str) -> bool {
        let key = opening.as_bytes().get(2..).unwrap_or_default();
        let ours = self.extras.is_empty() || !self.replaces(self.extras, key, true);
        if ours {
            out.put(opening);
        }
        ours
    }

    /// Writes the fields of `extra`. The provider's own tools are left to [`Self::extra_tools`] if
    /// the spec `places_tools`.
    #[inline]
    pub fn extra_fields(&self, out: &mut Writer<'_>, places_tools: bool) {
        let mut later = self.extras;
        while let Some(extra) = later.split_off_first() {
            let mut fields = self.fields(extra);
            while let Some(field) = &fields.next() {
                let is_placed = places_tools && adds_tools(field);
                if !is_placed
                    && field.value != "null"
                    && !self.replaces(later, field.key.as_bytes(), places_tools)
                {
                    out.member(field);
                }
            }
        }
    }

    /// Whether `extra` adds any of the provider's own tools. Given a writer, it writes them as items.
    #[inline(never)]
    pub fn extra_tools(&self, mut out: Option<&mut Writer<'_>>) -> bool {
        let mut any = false;
        for extra in self.extras {
            let mut fields = self.fields(extra);
            while let Some(field) = &fields.next() {
                if !adds_tools(field) {
                    continue;
                }
                for tool in &mut Members::new(field.value) {
                    let Some(out) = &mut out else { return true };
                    out.put(",");
                    out.put(tool.value);
                    any = true;
                }
            }
        }
        any
    }
}
