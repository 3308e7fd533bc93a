//! Every reporter that the settings ask for, behind one consumer of events.

use std::io::Write;
use std::path::Path;

use super::agent::Agent;
use super::document::{Document, Origin};
use super::progress::Progress;
use super::{Terminal, github, ndjson};
use crate::config::{FileFormat, Formatter, Problem, ProgressMode, Report, Settings};
use crate::event::{Event, Summary};

pub struct Reporters<'a> {
    settings: &'a Settings,
    terminal: Option<Terminal>,
    agent: Agent,
    progress: Progress,
    documents: Vec<(Option<&'a Path>, Document)>,
    problem: Option<Problem>,
}

/// The documents that a run must make, each with its file, or with none for standard output.
pub fn destinations(report: &Report) -> impl Iterator<Item = (FileFormat, Option<&Path>)> {
    let prints_json = !report.silent && report.formatters.contains(&Formatter::Json) && !ndjson::is_open();
    let files = report.files().map(|(format, file)| (format, Some(file.as_path())));
    prints_json.then_some((FileFormat::JestJson, None)).into_iter().chain(files)
}

impl<'a> Reporters<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let report = &settings.report;
        // Annotations do not show in a job's log, so they are no report on their own.
        let is_default = report.formatters.contains(&Formatter::Default)
            || report.formatters.iter().all(|formatter| *formatter == Formatter::GithubActions);
        let documents = destinations(report).filter(|_| !settings.run.is_package);
        Self {
            settings,
            terminal: (is_default && !report.silent).then(|| {
                Terminal::new(report.verbose)
                    .hiding_code(report.show_code == Some(false))
                    .showing_coverage(&settings.coverage.reporters)
            }),
            agent: Agent::new(report.verbose, &settings.coverage.reporters),
            progress: Progress::new(if report.silent { ProgressMode::Never } else { report.progress }),
            documents: documents.map(|(format, file)| (file, Document::new(format))).collect(),
            problem: None,
        }
    }

    fn shows(&self, formatter: Formatter) -> bool {
        !self.settings.report.silent && self.settings.report.formatters.contains(&formatter)
    }

    pub fn emit(&mut self, event: &Event) {
        ndjson::write_event(event);
        self.show(event);
    }

    /// For the sum of a workspace's runs.
    pub fn emit_sum(&mut self, sum: Summary) {
        ndjson::write(&ndjson::Line::WorkspaceFinished(&sum));
        self.show(&Event::Finished(sum));
    }

    fn show(&mut self, event: &Event) {
        self.progress.update(event);
        let mut text = String::new();
        if self.shows(Formatter::GithubActions) {
            text += &github::render(event, &self.settings.root);
        }
        if self.shows(Formatter::Agent) {
            text += &self.agent.render(event);
        }
        if let Some(terminal) = &mut self.terminal {
            text += &terminal.render(event);
        }
        if !text.is_empty() {
            // A reader that has gone away, as `head` does, changes nothing about the run.
            self.progress.make_room(|| match self.shows(Formatter::Json) || ndjson::is_open() {
                true => _ = anstream::stderr().write_all(text.as_bytes()),
                false => _ = anstream::stdout().write_all(text.as_bytes()),
            });
        }
        if let Event::File(file) = event {
            let origin = Origin { root: &self.settings.root, package: None };
            self.documents.iter_mut().for_each(|(_, document)| document.add(&origin, file));
        } else if let Event::Finished(summary) = event {
            self.write_documents(summary);
        }
    }

    fn write_documents(&mut self, summary: &Summary) {
        let ended = chrono::Utc::now();
        for (file, document) in &self.documents {
            self.problem = document.deliver(summary, ended, *file, &self.settings.root).err().or(self.problem.take());
        }
    }

    /// An error if some report could not be written.
    pub fn close(self) -> Result<(), Problem> {
        self.problem.map_or(Ok(()), Err)
    }
}
