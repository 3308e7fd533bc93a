//! The flags that choose which tests run.

use std::num::NonZeroUsize;

use clap::Args;

use crate::config::Pattern;
use crate::run::Selector;

#[derive(Args, Clone)]
#[command(next_help_heading = "Choosing tests")]
pub struct SelectionFlags {
    /// `unit` or `e2e`, then paths, or parts of tests' full names
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// Only tests whose name matches this regular expression
    #[arg(short = 't', long, visible_alias = "testNamePattern", value_name = "REGEX")]
    test_name_pattern: Option<Pattern>,

    /// Only specs whose path matches this regular expression
    #[arg(long, visible_alias = "testPathPattern", value_name = "REGEX")]
    test_path_pattern: Vec<Pattern>,

    /// Only the specs of these Jest projects
    #[arg(long, value_name = "NAME", num_args = 1..)]
    project: Vec<String>,

    /// Only the spec files that failed last time, if any did
    #[arg(long, alias = "onlyFailures")]
    only_failed: bool,

    /// Only the Ith of N parts, for a CI matrix
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,

    /// Only specs that the changes since this git ref could reach
    #[arg(long, value_name = "REF")]
    affected_since: Option<String>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let number = |text: &str| text.parse().ok().map(NonZeroUsize::get);
    let parts = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
    parts.filter(|(index, count)| index <= count).ok_or("expected I/N, with I from 1 to N, such as 2/4")
}

impl SelectionFlags {
    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    pub fn selector(&self) -> Selector {
        let Self { filters, test_name_pattern, test_path_pattern, project, only_failed, shard, affected_since } =
            self.clone();
        Selector { filters, test_name_pattern, test_path_pattern, project, only_failed, shard, affected_since }
    }
}
