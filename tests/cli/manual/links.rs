use super::pages::{self, Page, captures, root};

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages::all() {
        for link in captures(r"\]\(([^)]+)\)", &page.prose).into_iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let folder = &page.path[..page.path.rfind('/').map_or(0, |slash| slash + 1)];
            let target = if file.is_empty() { page.path.clone() } else { format!("{folder}{file}") };
            assert!(root().join(&target).exists(), "{}: there is no {link}", page.path);
            let has_heading = || {
                let prose = Page::load(target).prose;
                captures("(?m)^#+ (.+)$", &prose).into_iter().any(|heading| anchor_of(heading) == anchor)
            };
            assert!(anchor.is_empty() || has_heading(), "{}: there is no heading for {link}", page.path);
        }
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = pages::read("README.md");
    for page in pages::files_in("docs", ".md") {
        assert!(readme.contains(&format!("]({page}) |")), "README.md's table lacks {page}");
    }
}
