//! `extra` is an object keyed by route. A route may come twice, and order matters.

use alloc::{format, vec::Vec};
use core::fmt;

use serde::de::{self, Error as _};
use serde::{Deserializer, Serializer, ser::SerializeMap};

use crate::{Extra, Json, List, Text};

pub(crate) fn serialize<S: Serializer>(
    extras: &List<'_, Extra<'_>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(extras.len()))?;
    extras.iter().try_for_each(|extra| map.serialize_entry(&extra.route, &extra.fields))?;
    map.end()
}

pub(crate) fn deserialize<'de, 'a, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<List<'a, Extra<'a>>, D::Error> {
    struct Visitor;
    impl<'de> de::Visitor<'de> for Visitor {
        type Value = Vec<Extra<'static>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("body fields by route")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut extras = Vec::new();
            while let Some((route, fields)) = map.next_entry::<Text<'_>, Json<'_>>()? {
                if !fields.as_str().starts_with('{') {
                    let help = "`extra` maps each route to an object of body fields";
                    return Err(A::Error::custom(format!("{help}, and {route:?} has none")));
                }
                extras.push(Extra { route, fields });
            }
            Ok(extras)
        }
    }
    deserializer.deserialize_map(Visitor).map(List::from)
}
