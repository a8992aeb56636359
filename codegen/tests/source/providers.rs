//! Keeps the tables of `docs/providers.md` true to the specs.

use std::fs;
use std::path::{Path, PathBuf};

use tokenwire_codegen::{Description, Support, describe};

pub(crate) fn adapters() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src/adapters")
}

fn descriptions() -> Vec<Description> {
    let files =
        fs::read_dir(adapters()).unwrap().map(|file| fs::read_to_string(file.unwrap().path()));
    let modules = files.map(|source| format!("mod file {{\n{}\n}}\n", source.unwrap()));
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
    let row = |one: &Description| {
        let (route, request, response) = (&one.route, one.request_lines, one.response_lines);
        format!("| {route} | {request} | {response} | {} |\n", request + response)
    };
    let mut lines: Vec<_> = vendors.iter().map(|v| v.request_lines + v.response_lines).collect();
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
