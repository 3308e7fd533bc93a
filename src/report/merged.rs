//! The documents of a workspace's run. Packages that name the same file share it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::document::{Document, InPackage, Origin};
use super::reporters::destinations;
use crate::config::{FileFormat, Problem, Report, Settings};
use crate::event::{FileResult, Summary};

const SEPARATE_FOLDER: &str = "output";

/// A format, and its file or else standard output.
type Destination = (FileFormat, Option<PathBuf>);

pub struct Merged<'a> {
    root: &'a Path,
    /// Each with the summaries of the packages in it.
    documents: BTreeMap<Destination, (Document, Vec<Summary>)>,
    /// The documents of the package that is running.
    current: Vec<Destination>,
}

/// The files of the package's own, which lie in the state folder of the `workspace`.
pub fn separate_files(
    workspace: &Settings,
    name: &str,
    package: &Settings,
) -> Result<Vec<(FileFormat, PathBuf)>, Problem> {
    let wanted = [
        (package.workspace.junit, FileFormat::Junit, "junit.xml"),
        (package.workspace.output_file, FileFormat::JestJson, "results.json"),
        (package.workspace.game_output, FileFormat::GameOutput, "game-output.json"),
    ];
    let name = name.replace(|letter: char| !letter.is_alphanumeric() && !"@-_".contains(letter), "+");
    let mut files = Vec::new();
    for (_, format, file) in wanted.into_iter().filter(|(is_wanted, ..)| *is_wanted) {
        let folder =
            workspace.state_path(SEPARATE_FOLDER).map_err(|error| Problem::unreadable(&workspace.root, error))?;
        files.push((format, folder.join(&name).join(file)));
    }
    Ok(files)
}

impl<'a> Merged<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, documents: BTreeMap::new(), current: Vec::new() }
    }

    /// What follows goes to the documents that `report` asks for.
    pub fn open(&mut self, report: &Report) {
        self.current.clear();
        destinations(report).for_each(|(format, file)| self.include((format, file.map(Path::to_owned))));
    }

    /// Also to the package's [`separate_files`].
    pub fn open_separate(&mut self, workspace: &Settings, name: &str, package: &Settings) -> Result<(), Problem> {
        for (format, file) in separate_files(workspace, name, package)? {
            self.include((format, Some(file)));
        }
        Ok(())
    }

    fn include(&mut self, destination: Destination) {
        self.documents.entry(destination.clone()).or_insert_with(|| (Document::new(destination.0), Vec::new()));
        self.current.push(destination);
    }

    fn open_documents(&mut self) -> impl Iterator<Item = &mut (Document, Vec<Summary>)> {
        self.documents.iter_mut().filter(|(destination, _)| self.current.contains(destination)).map(|(_, it)| it)
    }

    pub fn add(&mut self, package_root: &Path, name: &str, project: Option<&str>, file: &FileResult) {
        let origin =
            Origin { root: package_root, package: Some(InPackage { name, project, workspace_root: self.root }) };
        self.open_documents().for_each(|(document, _)| document.add(&origin, file));
    }

    pub fn conclude(&mut self, summary: &Summary) {
        self.open_documents().for_each(|(_, summaries)| summaries.push(summary.clone()));
    }

    /// `faults` went wrong outside any package's run, so no document may show a success.
    pub fn deliver(&self, faults: &[Summary]) -> Result<(), Problem> {
        let ended = chrono::Utc::now();
        let deliver = |((_, file), (document, summaries)): (&Destination, &(Document, Vec<Summary>))| {
            document.deliver(&Summary::sum(summaries.iter().chain(faults)), ended, file.as_deref(), self.root)
        };
        self.documents.iter().map(deliver).collect::<Vec<_>>().into_iter().collect()
    }
}
