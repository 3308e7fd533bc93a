//! Every reporter that the settings ask for, behind one consumer of events.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::game_output::GameOutput;
use super::jest_json::JestJson;
use super::junit::Junit;
use super::progress::Progress;
use super::{Terminal, agent, github};
use crate::config::{Formatter, Problem, ProgressMode, Settings};
use crate::event::{Event, Summary};

pub struct Reporters<'a> {
    settings: &'a Settings,
    terminal: Option<Terminal>,
    progress: Progress,
    junit: Option<Junit>,
    jest: Option<JestJson>,
    game_output: Option<GameOutput>,
    problem: Option<Problem>,
}

impl<'a> Reporters<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let report = &settings.report;
        // Annotations do not show in a job's log, so they are no report on their own.
        let is_default = report.formatters.contains(&Formatter::Default)
            || report.formatters.iter().all(|formatter| *formatter == Formatter::GithubActions);
        let needs_json = report.output_file.is_some() || report.formatters.contains(&Formatter::Json);
        Self {
            settings,
            terminal: (is_default && !report.silent)
                .then(|| Terminal::new(report.verbose).hiding_code(report.hides_code)),
            progress: Progress::new(if report.silent { ProgressMode::Never } else { report.progress }),
            junit: report.junit.is_some().then(Junit::default),
            jest: needs_json.then(JestJson::default),
            game_output: report.game_output.is_some().then(GameOutput::default),
            problem: None,
        }
    }

    fn shows(&self, formatter: Formatter) -> bool {
        !self.settings.report.silent && self.settings.report.formatters.contains(&formatter)
    }

    pub fn emit(&mut self, event: &Event) {
        self.progress.update(event);
        let mut text = String::new();
        if self.shows(Formatter::GithubActions) {
            text += &github::render(event, &self.settings.root);
        }
        if self.shows(Formatter::Agent) {
            text += &agent::render(event, self.settings.report.verbose);
        }
        text.extend(self.terminal.as_mut().map(|terminal| terminal.render(event)));
        if !text.is_empty() {
            // A reader that has gone away, as `head` does, changes nothing about the run.
            self.progress.make_room(|| match self.shows(Formatter::Json) {
                true => _ = anstream::stderr().write_all(text.as_bytes()),
                false => _ = anstream::stdout().write_all(text.as_bytes()),
            });
        }
        if let Event::File(file) = event {
            self.junit.iter_mut().for_each(|junit| junit.add(file));
            self.jest.iter_mut().for_each(|jest| jest.add(&self.settings.root, file));
            self.game_output.iter_mut().for_each(|output| output.add(file));
        } else if let Event::Finished(summary) = event {
            self.write_documents(summary);
        }
    }

    fn write_documents(&mut self, summary: &Summary) {
        let (report, json) = (&self.settings.report, self.jest.as_ref().map(|jest| jest.finish(summary)));
        if let Some(json) = json.as_ref().filter(|_| self.shows(Formatter::Json)) {
            _ = std::io::stdout().write_all(json.as_bytes());
        }
        let documents = [
            (&report.output_file, json),
            (&report.junit, self.junit.as_ref().map(|junit| junit.finish(summary))),
            (&report.game_output, self.game_output.as_ref().map(GameOutput::finish)),
        ];
        for (path, text) in documents.into_iter().filter_map(|(path, text)| path.as_ref().zip(text)) {
            if let Err(error) = write(path, &text) {
                let message = format!("{}: {error}", self.settings.show(path));
                self.problem = Some(Problem::new(message, "give the report a path that can be written"));
            }
        }
    }

    /// An error if some report could not be written.
    pub fn close(self) -> Result<(), Problem> {
        self.problem.map_or(Ok(()), Err)
    }
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}
