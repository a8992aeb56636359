//! The manual's links lead somewhere, and its page on the command line misses no option.

use std::{fs, path::Path, path::PathBuf};

use crate::{run, tokenwire};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn pages() -> Vec<PathBuf> {
    let folders = [Path::new(ROOT), &Path::new(ROOT).join("docs")].map(fs::read_dir);
    let files = folders.into_iter().flat_map(Result::unwrap).map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

/// A page without its fenced samples.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

fn anchors(page: &Path) -> Vec<String> {
    let prose = prose(page).to_lowercase();
    let headings = prose.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
    headings.map(|(_, title)| title.replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn every_link_has_its_page_and_heading_and_the_readme_lists_every_page() {
    let readme = prose(&Path::new(ROOT).join("README.md"));
    for page in pages() {
        let (prose, name) = (prose(&page), page.file_name().unwrap().to_str().unwrap());
        assert!(name == "README.md" || readme.contains(&format!("{name})")), "{name} is unlisted");
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_found = || anchor.is_empty() || anchors(&target).contains(&anchor.into());
            assert!(target.exists() && is_found(), "{name} links to {link}");
        }
    }
}

#[tokio::test]
async fn every_option_is_in_the_manual() {
    let page = |name| fs::read_to_string(format!("{ROOT}/docs/{name}.md")).unwrap();
    let manual = page("cli") + &page("check-and-bench");
    for command in ["chat", "decode", "encode", "events", "providers", "models", "check", "bench"] {
        let help = run(&mut tokenwire(&[command, "-h"]), "").await.out;
        let options = help.split([' ', '\n', ':', ']']).filter(|word| word.starts_with("--"));
        let missing = Vec::from_iter(options.filter(|option| !manual.contains(option)));
        assert_eq!(missing, ["--help"], "{command}");
    }
}
