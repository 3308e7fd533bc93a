//! `perilune repl`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::run_in_place::{for_script, lasting_stage};
use crate::cli::exit::Exit;
use crate::cli::interrupt::cancel_on_interrupt;
use crate::config::{self, Problem, Settings, normalize};
use crate::engine::Template;
use crate::event::Failure;
use crate::lanes::sim::repl::{self, ANCHOR, Compiled};
use crate::plan::{self, Plan};
use crate::report;
use crate::vm::Bytecode;

const EXAMPLES: &str = "\
Examples:
  perilune repl                                with Lune's libraries
  perilune repl --place default.project.json   as that game's server";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Repl {
    /// Be the server of this Rojo project, .rbxl or .rbxlx, on virtual time
    #[arg(long, value_name = "FILE")]
    place: Option<PathBuf>,
}

impl Repl {
    pub fn run(self) -> Result<Exit, Problem> {
        let current = crate::cli::current_folder()?;
        let anchor = current.join("stdin");
        let (settings, plan) = if let Some(game) = &self.place {
            let settings = for_script(Settings::load(&config::find_root(&current))?);
            let plan = plan::for_script(&settings, &normalize(&current, game), &anchor, Some(ANCHOR))?;
            (settings, plan)
        } else {
            let template = Template::new(None, current.clone()).with_unsaved_files([(&*anchor, ANCHOR)].into_iter());
            let mut settings = for_script(Settings { root: current, seed: rand::random(), ..Settings::default() });
            settings.wait_timeout = settings.test_timeout;
            (settings, Plan::without_specs(Arc::new(template)))
        };
        let stage = lasting_stage(settings, plan, &cancel_on_interrupt());
        let mut editor = std::io::stdin().is_terminal().then(DefaultEditor::new).and_then(Result::ok);
        let ended = repl::run(stage, &anchor, std::iter::from_fn(|| read_entry(&mut editor)), show);
        Ok(ended.map_or_else(|cause| crate::cli::crashed(&cause), |()| Exit::Success))
    }
}

fn show(failure: &Failure) {
    _ = anstream::stderr().write_all(report::uncaught(failure).as_bytes());
}

fn read_line(editor: &mut Option<DefaultEditor>, prompt: &str) -> Result<String, ReadlineError> {
    let Some(editor) = editor else { return Ok(std::io::stdin().lines().next().ok_or(ReadlineError::Eof)??) };
    editor.readline(prompt).inspect(|line| _ = editor.add_history_entry(line))
}

/// Nothing, at the end of the input.
fn read_entry(editor: &mut Option<DefaultEditor>) -> Option<Bytecode> {
    let (mut text, mut unfinished) = (String::new(), None);
    let refuse = |message| show(&Failure { message, ..Failure::default() });
    loop {
        match read_line(editor, if text.is_empty() { "> " } else { ">> " }) {
            Ok(line) => text = text + &line + "\n",
            Err(ReadlineError::Interrupted) => {
                (text, unfinished) = (String::new(), None);
                continue;
            }
            Err(_) => {
                if let Some(message) = unfinished {
                    refuse(message);
                }
                return None;
            }
        }
        match repl::compile(&text) {
            Compiled::Whole(bytecode) => return Some(bytecode),
            Compiled::Unfinished(error) => unfinished = Some(error.message),
            Compiled::Wrong(error) => {
                refuse(error.message);
                (text, unfinished) = (String::new(), None);
            }
        }
    }
}
