//! Progress, on standard error: a bar, or a line for each file.

use std::io::{IsTerminal, Write};

use indicatif::{ProgressBar, ProgressStyle};

use super::style::plain_line;
use crate::config::ProgressMode;
use crate::event::{Counts, Event, FileResult};

pub struct Progress {
    mode: ProgressMode,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(mode: ProgressMode) -> Self {
        Self { mode, bar: None }
    }

    pub fn update(&mut self, event: &Event) {
        match (event, &self.bar) {
            (Event::Started { files, .. }, _) if self.mode == ProgressMode::Auto => {
                let style = ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} files  {msg}");
                let bar =
                    ProgressBar::new(*files as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                if !bar.is_hidden() {
                    bar.enable_steady_tick(std::time::Duration::from_millis(100));
                    self.bar = Some(bar);
                }
            }
            (Event::Progressed(counts), Some(bar)) => {
                bar.inc(1);
                bar.set_message(counts.to_string());
            }
            (Event::File(file), _) => self.file(file),
            (Event::Finished(_), Some(bar)) => {
                bar.finish_and_clear();
                self.bar = None;
            }
            _ => {}
        }
    }

    fn file(&self, file: &FileResult) {
        let mut counts = Counts::default();
        counts.add(file);
        let is_shown = match self.mode {
            ProgressMode::Always => true,
            ProgressMode::Failures => counts.failed + counts.not_run > 0 && std::io::stderr().is_terminal(),
            ProgressMode::Auto | ProgressMode::Never => false,
        };
        if is_shown {
            _ = writeln!(std::io::stderr(), "{}: {counts}", plain_line(&file.path));
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn make_room(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
