//! The one loop over blocks that every template shares.

use super::{Kind, Part, Turn, Writer};

/// Whose blocks are walked.
#[derive(Clone, Copy, Debug)]
pub enum Within<'p, 'a> {
    /// The turn's results, and then its other blocks.
    Turn,
    /// The blocks inside all of the turn's results.
    Results,
    /// The blocks inside one result.
    Result(&'p Part<'a>),
}

/// Looks at or writes one block, and says whether to stop. It is a plain function, so that firmware
/// holds one copy of the loop.
pub type Visit<'a> = fn(&mut Writer<'_>, &Turn<'a>, &Part<'a>) -> bool;

/// Among the kinds of a walk, asks also for blank blocks that are not signed.
const BLANK: u8 = 1 << 7;

impl<'a> Turn<'a> {
    /// Visits each block whose kind's bit is in `kinds`, and says whether a visit stopped the walk.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn walk(
        &self,
        out: &mut Writer<'_>,
        within: Within<'_, 'a>,
        kinds: u8,
        visit: Visit<'a>,
    ) -> bool {
        let (parts, has_results) = match within {
            Within::Turn => (Some(self.parts()), kinds & Kind::ToolResult.bit() != 0),
            Within::Results => (None, true),
            Within::Result(result) => (Some(result.content()), false),
        };
        if has_results && let Some(results) = self.results() {
            for result in results {
                let stops = match within {
                    Within::Results => self.walk_result(out, &result, kinds, visit),
                    _ => visit(out, self, &result),
                };
                if stops {
                    return true;
                }
            }
        }
        let kinds = kinds & !Kind::ToolResult.bit();
        let Some(parts) = parts.filter(|_| kinds != 0) else { return false };
        for part in parts {
            if kinds & part.kind.bit() != 0
                && (kinds & BLANK != 0 || self.context.keeps(&part))
                && visit(out, self, &part)
            {
                return true;
            }
        }
        false
    }

    #[inline(never)]
    fn walk_result(
        &self,
        out: &mut Writer<'_>,
        result: &Part<'a>,
        kinds: u8,
        visit: Visit<'a>,
    ) -> bool {
        self.walk(out, Within::Result(result), kinds, visit)
    }

    /// A walk whose visits write the pieces of one string, each after [`Part::gap`].
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn join(&self, out: &mut Writer<'_>, within: Within<'_, 'a>, kinds: u8, visit: Visit<'a>) {
        let outer = core::mem::take(&mut out.has_joined);
        self.walk(out, within, kinds | BLANK, visit);
        out.has_joined = outer;
    }
}
