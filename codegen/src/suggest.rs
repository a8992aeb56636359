//! The error for a name that is not known.

/// Says that `found` is not a known `what`, and offers the nearest name or else all of them.
pub(crate) fn unknown(what: &str, found: &syn::Ident, known: &[&str]) -> syn::Error {
    let name = found.to_string();
    let help = match nearest(&name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected {}", one_of(known)),
    };
    syn::Error::new(found.span(), format!("unknown {what} `{name}`; {help}"))
}

/// A name within a few slips of `found`, or failing that one that is a whole word of it.
fn nearest<'k>(found: &str, known: &[&'k str]) -> Option<&'k str> {
    let found = found.to_lowercase();
    let slips = |name: &str| strsim::osa_distance(&found, &name.to_lowercase());
    let closest = known.iter().copied().min_by_key(|name| slips(name));
    let as_a_word = || known.iter().copied().find(|name| found.split('_').any(|w| w == *name));
    closest.filter(|name| slips(name) <= (found.len() / 3).max(1)).or_else(as_a_word)
}

/// Lists names as "`a`, `b` or `c`".
pub(crate) fn one_of(names: &[&str]) -> String {
    match names {
        [] => "nothing".into(),
        [only] => format!("`{only}`"),
        [most @ .., last] => format!("`{}` or `{last}`", most.join("`, `")),
    }
}
