//! Gathers a block's replay data into one JSON object.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use crate::json::validate;
use crate::{Json, ReplayValue};

/// Each field with its place in the order of arrival.
#[derive(Debug, Default)]
pub(super) struct ReplayData(BTreeMap<String, (usize, Field)>);

/// Arrays join. Pieces replace a whole value that came before, if they join to one.
#[derive(Debug, Default)]
struct Field {
    whole: String,
    pieces: String,
    /// The pieces are the inside of a string.
    is_string: bool,
}

impl ReplayData {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, name: &str, value: ReplayValue<'_>) {
        let next = self.0.len();
        let field = match self.0.get_mut(name) {
            Some((_, field)) => field,
            None => &mut self.0.entry(name.into()).or_insert((next, Field::default())).1,
        };
        field.add(value);
    }

    pub(super) fn to_json(&self) -> Json<'static> {
        let mut fields = Vec::from_iter(&self.0);
        fields.sort_unstable_by_key(|(_, (place, _))| *place);
        let mut object = String::from("{");
        for (name, (_, Field { whole, pieces, is_string })) in fields {
            let (quote, value) = match is_string {
                true => ("\"", pieces),
                false if validate(pieces).is_ok() => ("", pieces),
                false if whole.is_empty() => continue,
                false => ("", whole),
            };
            let comma = if object.len() > 1 { "," } else { "" };
            object.extend([comma, "\"", name, "\":", quote, value, quote]);
        }
        Json::compact(&(object + "}"))
    }
}

impl Field {
    fn add(&mut self, value: ReplayValue<'_>) {
        // Only a string's pieces are escaped, so they never join with others.
        let is_string = matches!(value, ReplayValue::StringPiece(_));
        if core::mem::replace(&mut self.is_string, is_string) != is_string {
            self.pieces.clear();
        }
        match value {
            ReplayValue::Json(json) => match (elements(&self.whole), elements(json)) {
                (Some(_), Some(more)) => {
                    self.whole.pop();
                    self.whole.extend([",", more, "]"]);
                }
                _ => self.whole = json.into(),
            },
            ReplayValue::StringPiece(piece) | ReplayValue::JsonPiece(piece) => {
                self.pieces.push_str(piece);
            }
        }
    }
}

/// The inside of an array that is not empty. It reads from the end, which each join renews, so no
/// white space is passed twice.
fn elements(json: &str) -> Option<&str> {
    let inside = json.strip_circumfix('[', ']')?.trim_ascii_end();
    Some(inside).filter(|inside| !inside.is_empty())
}
