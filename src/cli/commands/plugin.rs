//! `perilune plugin`.

use std::io::Write;
use std::path::PathBuf;

use clap::Subcommand;

use crate::cli::exit::Exit;
use crate::config::Problem;
use crate::lanes::roblox::studio::Plugin;

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Install or update the plugin that `--backend studio` needs
    Install {
        /// Studio's plugin folder [default: where Studio looks]
        #[arg(long, value_name = "FOLDER")]
        folder: Option<PathBuf>,

        /// The first of the three local ports that the plugin dials [default: 28470]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1024..))]
        port: Option<u16>,
    },
}

impl PluginCommand {
    pub fn run(self) -> Result<Exit, Problem> {
        let Self::Install { folder, port } = self;
        let folder = folder.map(|it| std::path::absolute(&it).map_err(|error| Problem::unreadable(&it, error)));
        let file = Plugin::install(folder.transpose()?, port)?.file;
        _ = writeln!(anstream::stdout(), "installed {}\nrestart Studio if it is open", file.display());
        Ok(Exit::Success)
    }
}
