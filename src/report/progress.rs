//! The progress bar, which is drawn only at a terminal.

use indicatif::{ProgressBar, ProgressStyle};

use crate::event::Event;

#[derive(Default)]
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn update(&mut self, event: &Event) {
        match (event, &self.0) {
            (Event::Started { files, .. }, _) => {
                let style = ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} files  {msg}");
                let bar =
                    ProgressBar::new(*files as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                if !bar.is_hidden() {
                    bar.enable_steady_tick(std::time::Duration::from_millis(100));
                    self.0 = Some(bar);
                }
            }
            (Event::Progressed(counts), Some(bar)) => {
                bar.inc(1);
                bar.set_message(counts.to_string());
            }
            (Event::Finished(_), _) => self.0.take().into_iter().for_each(|bar| bar.finish_and_clear()),
            _ => {}
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn make_room(&self, print: impl FnOnce()) {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
