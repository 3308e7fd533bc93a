//! Each `perilune` command in the manual gets past the argument parser.

use regex::Regex;

use super::pages::{self, root};
use crate::support::Project;

const OTHER_PROGRAMS: [&str; 9] = ["cargo", "cd", "echo", "git", "mise", "npm", "npx", "pnpm", "rokit"];
/// How the parser ends each of its complaints.
const COMPLAINT: &str = "try '--help'";

/// What the parser says against these words. The settings are broken, so that the command stops straight after it.
fn complaint_about(words: &[&str]) -> Option<String> {
    let project = Project::empty().settings("broken");
    let home = project.path("").display().to_string();
    // These two would go on regardless. The parser reads every word before `--help`.
    let help = (words.contains(&"plugin") || words.contains(&"--watch")).then_some("--help");
    let words: Vec<_> = words.iter().copied().chain(help).collect();
    let run = project.env("HOME", &home).env("USERPROFILE", &home).run_in("", &words);
    run.text.contains(COMPLAINT).then_some(run.text)
}

/// Fills in a synopsis: all that is in brackets is given, `N` is a number, and each side of `a|b` has its turn.
fn complaints_about(command: &str) -> Vec<String> {
    let command = command.replace(['[', ']'], "").replace("...", "");
    let words = Regex::new(r#""[^"]*"|'[^']*'|\S+"#).unwrap();
    let words = words.find_iter(&command).skip(1).map(|word| word.as_str()).take_while(|word| *word != ">");
    let choices: Vec<Vec<_>> = words
        .map(|word| match word {
            "N" | "S" | "SECONDS" => vec!["1"],
            _ if word.starts_with(['"', '\'']) => vec![&word[1..word.len() - 1]],
            _ => word.split('|').collect(),
        })
        .collect();
    let turns = 0..choices.iter().map(Vec::len).max().unwrap_or(0);
    turns.filter_map(|turn| complaint_about(&Vec::from_iter(choices.iter().map(|it| it[turn % it.len()])))).collect()
}

#[test]
fn those_in_blocks_are_accepted() {
    let separator = Regex::new(r" (\||&&) ").unwrap();
    for block in pages::all().into_iter().flat_map(|page| page.blocks).filter(|block| block.language == "sh") {
        let lines = block.code.lines().filter_map(|line| line.split('#').next());
        for command in lines.flat_map(|line| separator.split(line.trim().trim_matches(['(', ')']))) {
            let mut words = command.split_whitespace().skip_while(|word| word.contains('='));
            match words.next() {
                Some("perilune") => assert_eq!(complaints_about(command), [""; 0], "{}", block.place),
                Some(program) => assert!(
                    OTHER_PROGRAMS.contains(&program) || root().join(program).is_file(),
                    "{}: {program} is no known program; output belongs in a `text` block",
                    block.place
                ),
                None => {}
            }
        }
    }
}

#[test]
fn those_in_sentences_are_accepted_as_far_as_they_go() {
    let is_only_unfinished = |text: &String| text.contains("were not provided") || text.contains("none was supplied");
    for page in pages::all() {
        for command in page.spans().iter().filter(|span| span.starts_with("perilune ")) {
            let complaints = complaints_about(command);
            assert!(complaints.iter().all(is_only_unfinished), "{}: {complaints:?}", page.path);
        }
    }
}

#[test]
fn a_wrong_one_would_be_noticed() {
    for command in ["perilune tset", "perilune test --watch --workers x", "perilune plugin install --prot 2000"] {
        assert_eq!(complaints_about(command).len(), 1, "{command}");
    }
    assert_eq!(complaints_about("perilune completions bash|dash").len(), 1);
}
