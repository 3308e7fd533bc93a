//! `perilune completions`.

use std::io::Write;

use clap::{Args, Command};
use clap_complete::Shell;

use crate::cli::exit::Exit;

const EXAMPLES: &str = "\
Examples:
  perilune completions bash > ~/.local/share/bash-completion/completions/perilune
  perilune completions zsh > \"${fpath[1]}/_perilune\"
  perilune completions fish > ~/.config/fish/completions/perilune.fish
  perilune completions powershell >> $PROFILE";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: Command) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "perilune", &mut script);
        _ = std::io::stdout().write_all(&script);
        Exit::Success
    }
}
