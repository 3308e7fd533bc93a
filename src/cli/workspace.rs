//! `perilune test --workspace`: the same command in each package, so that each has its own place and settings.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use clap::Args;

use super::exit::Exit;
use crate::config::{Problem, normalize, workspace};
use crate::report::plain_text;

/// Names the package in whose folder a run is one part of a workspace's.
const PACKAGE_VARIABLE: &str = "PERILUNE_PACKAGE_FOLDER";
/// Exit codes, from the one that outranks all others.
const RANKING: [i32; 6] = [70, 64, 3, 2, 1, 4];

#[derive(Args)]
pub struct WorkspaceFlags {
    /// Test each package of the workspace in turn
    #[arg(long, conflicts_with = "watch")]
    workspace: bool,

    /// Only these packages, by name
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "workspace")]
    packages: Vec<String>,

    /// The folder that declares the workspace [default: the nearest]
    #[arg(long, value_name = "FOLDER", requires = "workspace")]
    workspace_root: Option<PathBuf>,
}

/// The package that this process was started for.
pub fn package_folder() -> Option<PathBuf> {
    std::env::var_os(PACKAGE_VARIABLE).map(PathBuf::from)
}

impl WorkspaceFlags {
    pub fn is_wanted(&self) -> bool {
        self.workspace && package_folder().is_none()
    }

    /// Gives the exit code that outranks the other packages'.
    pub fn run(&self) -> Result<i32, Problem> {
        let current = std::env::current_dir().map_err(|error| Problem::unreadable(".".as_ref(), error))?;
        let mut packages = workspace::packages(&normalize(&current, self.workspace_root.clone().unwrap_or_default()))?;
        let names: Vec<_> = packages.iter().map(|package| package.name.clone()).collect();
        if names.is_empty() {
            return Err(Problem::refusal(
                "the workspace has no package to test",
                "give each a Rojo project or settings",
            ));
        }
        if let Some(unknown) = self.packages.iter().find(|name| !names.contains(name)) {
            return Err(Problem::new(
                format!("the workspace has no package \"{unknown}\""),
                format!("it has {}", names.join(", ")),
            ));
        }
        packages.retain(|package| self.packages.is_empty() || self.packages.contains(&package.name));

        let program = std::env::current_exe().map_err(|error| Problem::unreadable("perilune".as_ref(), error))?;
        let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
        let (mut codes, mut lines) = (Vec::new(), Vec::new());
        for package in &packages {
            // Standard output is left to the packages' own formatters.
            _ = writeln!(anstream::stderr(), "package {}", plain_text(&package.name));
            let mut command = Command::new(&program);
            let status =
                command.args(&arguments).current_dir(&package.folder).env(PACKAGE_VARIABLE, &package.folder).status();
            let code = status.map_err(|error| Problem::unreadable(&program, error))?.code().unwrap_or(Exit::Bug as i32);
            lines.extend((code != 0).then(|| format!("{} (exit {code})", package.name)));
            codes.push(code);
        }
        let rest = if lines.is_empty() { String::new() } else { format!("; not {}", lines.join(", ")) };
        _ = writeln!(
            anstream::stderr(),
            "{} of {} packages passed{}",
            codes.len() - lines.len(),
            codes.len(),
            plain_text(&rest)
        );
        let unranked = codes.iter().copied().max().unwrap_or_default();
        Ok(RANKING.into_iter().find(|code| codes.contains(code)).unwrap_or(unranked))
    }
}
