//! The flags that choose a workspace, and its packages.

use std::path::PathBuf;

use clap::Args;

use crate::config::Problem;
use crate::config::workspace::{Package, Workspace};

#[derive(Args)]
pub struct WorkspaceFlags {
    /// Test each package of the workspace in turn
    #[arg(id = "workspace", long = "workspace", conflicts_with = "watch")]
    pub is_wanted: bool,

    /// Only these packages, by name
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "workspace")]
    packages: Vec<String>,

    /// The folder that declares the workspace [default: the nearest]
    #[arg(long, value_name = "FOLDER", requires = "workspace")]
    pub workspace_root: Option<PathBuf>,
}

impl WorkspaceFlags {
    pub fn choose<'a>(&self, workspace: &'a Workspace) -> Result<Vec<&'a Package>, Problem> {
        let names: Vec<_> = workspace.packages.iter().map(|package| package.name.clone()).collect();
        if names.is_empty() {
            return Err(Problem::refusal(
                "the workspace has no package to test",
                "give each a Rojo project or settings",
            ));
        }
        if let Some(unknown) = self.packages.iter().find(|name| !names.contains(name)) {
            let message = format!("the workspace has no package \"{unknown}\"");
            return Err(Problem::new(message, format!("it has {}", names.join(", "))));
        }
        Ok(workspace
            .packages
            .iter()
            .filter(|it| self.packages.is_empty() || self.packages.contains(&it.name))
            .collect())
    }
}
