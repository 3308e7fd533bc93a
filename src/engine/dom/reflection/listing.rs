//! The tables of members that the reflection database lacks.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::class::Class;

static ROWS: LazyLock<[FxHashMap<&str, &str>; 2]> = LazyLock::new(|| {
    [include_str!("members.txt"), include_str!("members-extra.txt")]
        .map(|table| table.lines().filter_map(|line| line.split_once(' ')).collect())
});

/// Each member that a class itself declares, with its letter from the legend of `members.txt`.
pub fn members_of(class: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = ROWS.iter().filter_map(move |rows| rows.get(class).copied());
    rows.flat_map(|row| row.split(' ')).filter_map(|member| member.split_once(':'))
}

/// Whether `thread-safety.txt` has the member under that letter, for the class or an ancestor.
pub fn has_thread_safety_tag(class: &Class, letter: &str, member: &str) -> bool {
    static TAGS: LazyLock<FxHashSet<(&str, (&str, &str))>> = LazyLock::new(|| {
        let rows = include_str!("thread-safety.txt").lines().filter_map(|line| line.split_once(' '));
        rows.flat_map(|(class, row)| row.split(' ').filter_map(move |it| Some((class, it.split_once(':')?)))).collect()
    });
    class.lineage().any(|owner| TAGS.contains(&(owner, (letter, member))))
}
