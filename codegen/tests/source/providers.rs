//! Keeps the tables of `docs/providers.md` true to the specs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use syn::spanned::Spanned;
use tokenwire_codegen::{Description, Support, describe};

pub(crate) fn adapters() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src/adapters")
}

fn sources() -> impl Iterator<Item = String> {
    fs::read_dir(adapters()).unwrap().map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
}

/// For each struct, the lines of its attributes about requests, and of those about replies.
fn line_counts() -> BTreeMap<String, [usize; 2]> {
    let items = sources().flat_map(|source| syn::parse_file(&source).unwrap().items);
    let count = |item| {
        let syn::Item::Struct(item) = item else { return None };
        let lines = |names: &[&str]| {
            let own =
                item.attrs.iter().filter(|a| names.iter().any(|name| a.path().is_ident(name)));
            own.map(|own| own.span().end().line + 1 - own.span().start().line).sum()
        };
        let counts = [lines(&["adapter", "request"]), lines(&["response", "on", "finish"])];
        Some((item.ident.to_string(), counts))
    };
    items.filter_map(count).collect()
}

fn descriptions() -> Vec<Description> {
    let modules = sources().map(|source| format!("mod file {{\n{source}\n}}\n"));
    let mut all = describe(&modules.collect::<String>()).unwrap();
    all.sort_by(|a, b| a.route.cmp(&b.route));
    all
}

fn code<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("`{}`", name.as_ref()))).join(", ")
}

fn routes(all: &[Description]) -> String {
    let row = |one: &Description| {
        let root = one.bases.last().unwrap_or(&one.adapter);
        let dialect = &all.iter().find(|other| other.adapter == *root).unwrap().route;
        let with = |wanted| code(one.features.iter().filter(|f| f.1 == wanted).map(|f| f.0));
        let (refuses, omits) = (with(Support::Unsupported), with(Support::Omitted));
        let (Description { route, adapter, base_url, .. }, keys) = (one, code(&one.key_env));
        format!(
            "| `{route}` | `{adapter}` | {dialect} | `{base_url}` | {keys} | \
             {refuses} | {omits} |\n"
        )
    };
    let head = "| Route | Adapter | Dialect | Base URL | Key | Refuses | Omits |\n";
    format!("{head}|---|---|---|---|---|---|---|\n{}", all.iter().map(row).collect::<String>())
}

fn sizes(all: &[Description]) -> String {
    let (dialects, vendors): (Vec<_>, Vec<_>) = all.iter().partition(|one| one.bases.is_empty());
    let counts = line_counts();
    let row = |one: &Description| {
        let (route, [request, response]) = (&one.route, counts[&one.adapter]);
        format!("| {route} | {request} | {response} | {} |\n", request + response)
    };
    let mut lines: Vec<usize> = vendors.iter().map(|v| counts[&v.adapter].iter().sum()).collect();
    lines.sort_unstable();
    let functions = fs::read_to_string(adapters().join("gemini_arguments.rs")).unwrap();
    format!(
        "| Dialect | Request | Response | Total |\n|---|--:|--:|--:|\n{}\n\
         The other {} routes take {} to {} lines each, with a median of {}. Only Gemini has plain\n\
         functions: {} lines, for arguments that stream as `partialArgs`.\n",
        dialects.into_iter().map(row).collect::<String>(),
        lines.len(),
        lines[0],
        lines[lines.len() - 1],
        lines[lines.len() / 2],
        functions.lines().count(),
    )
}

#[test]
fn the_provider_tables_are_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/providers.md");
    let (page, all) = (fs::read_to_string(&path).unwrap(), descriptions());
    let mut current = page.clone();
    for (marker, table) in [("<!-- routes -->\n", routes(&all)), ("<!-- sizes -->\n", sizes(&all))]
    {
        let start = current.find(marker).unwrap() + marker.len();
        let len = current[start..].find("<!-- end -->").unwrap();
        current.replace_range(start..start + len, &format!("{table}\n"));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, current).unwrap();
    }
    assert!(page == current, "stale: run `UPDATE_DOCS=1 cargo test -p tokenwire-codegen`");
}
