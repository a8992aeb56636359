//! The raw fields that a request adds to the body.

use super::{Context, Writer};
use crate::Extra;
use crate::json::{Member, Members};

/// The one field that adds to ours, where any other replaces.
fn adds_tools(member: &Member<'_>) -> bool {
    member.key == "tools" && member.value.as_bytes().first() == Some(&b'[')
}

impl Context<'_> {
    /// Whether `test` holds for any of this route's fields in `extras`.
    #[inline(never)]
    fn any_extra(&self, extras: &[Extra<'_>], test: &mut dyn FnMut(Member<'_>) -> bool) -> bool {
        extras
            .iter()
            .any(|extra| extra.route == self.route && extra.fields.members().any(&mut *test))
    }

    fn is_replaced(&self, opening: &str) -> bool {
        self.any_extra(self.extras, &mut |member| {
            let key = opening.as_bytes().get(2..).unwrap_or_default();
            matches!(key.strip_prefix(member.key.as_bytes()), Some([b'"', ..]))
                && !adds_tools(&member)
        })
    }

    /// Starts a field of the body with `opening`, which begins `,"key":`, unless `extra` has it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn field(&self, out: &mut Writer<'_>, opening: &str) -> bool {
        let ours = self.extras.is_empty() || !self.is_replaced(opening);
        if ours {
            out.put(opening);
        }
        ours
    }

    /// Writes the fields of `extra`. The provider's own tools are left to [`Self::extra_tools`] if
    /// the spec `places_tools`.
    #[inline]
    pub fn extra_fields(&self, out: &mut Writer<'_>, places_tools: bool) {
        let mut extras = self.extras;
        while let [extra, later @ ..] = extras {
            self.any_extra(core::slice::from_ref(extra), &mut |member| {
                let is_placed = places_tools && adds_tools(&member);
                let wins = |later: Member<'_>| {
                    later.key == member.key && !(places_tools && adds_tools(&later))
                };
                if !is_placed && member.value != "null" && !self.any_extra(later, &mut { wins }) {
                    out.member(member);
                }
                false
            });
            extras = later;
        }
    }

    /// Whether `extra` adds any of the provider's own tools.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn has_extra_tools(&self) -> bool {
        let extras = self.extras;
        !extras.is_empty()
            && self.any_extra(extras, &mut |m| {
                adds_tools(&m) && Members::new(m.value).next().is_some()
            })
    }

    /// Writes the provider's own tools as items of an array.
    pub fn extra_tools(&self, out: &mut Writer<'_>) {
        self.any_extra(self.extras, &mut |member| {
            if adds_tools(&member) {
                for tool in Members::new(member.value) {
                    out.put(",");
                    out.put(tool.value);
                }
            }
            false
        });
    }
}
