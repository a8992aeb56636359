//! `defmt::Format` for the types that cannot derive it, or that log as their text or their items.

use defmt::{Format, Formatter};

use crate::{ErrorCode, Json, List, Text, ToolName, ToolResult};

macro_rules! format_as_str {
    ($($type:ty),*) => {$(
        impl Format for $type {
            fn format(&self, formatter: Formatter<'_>) {
                self.as_str().format(formatter);
            }
        }
    )*};
}

format_as_str!(ErrorCode, Json<'_>, Text<'_>, ToolName<'_>);

impl<T: Format> Format for List<'_, T> {
    fn format(&self, formatter: Formatter<'_>) {
        (**self).format(formatter);
    }
}

// The derive would bound this on `Block`, which holds it, and the compiler rejects the cycle.
impl Format for ToolResult<'_> {
    fn format(&self, formatter: Formatter<'_>) {
        let Self { tool_call_id, content, is_error } = self;
        defmt::write!(
            formatter,
            "ToolResult {{ tool_call_id: {}, content: {}, is_error: {} }}",
            tool_call_id,
            content,
            is_error
        );
    }
}

// A derived impl with a field that has none would compile, and silently not apply.
const _: () = {
    const fn logs<T: Format>() {}
    logs::<(crate::Request<'_>, crate::Event<'_>, crate::DecodeOptions, crate::sse::Item<'_>)>();
};
