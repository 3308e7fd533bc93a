//! One output folder, and which source each file in it comes from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::tsconfig::TsConfig;
use crate::place::{is_data, is_script, is_typescript};
use crate::plan::SNAPSHOT_FOLDER;

pub struct Compilation {
    /// All that write to this folder. There is at least one.
    pub configs: Vec<TsConfig>,
    pub files: Vec<File>,
    /// The `.d.ts` files, which have no output but can change that of others.
    pub declarations: Vec<PathBuf>,
    /// Scripts in the output folder that no source accounts for.
    pub orphans: Vec<PathBuf>,
}

pub struct File {
    pub source: PathBuf,
    pub output: PathBuf,
    /// Whether it is TypeScript. Anything else is copied.
    pub is_compiled: bool,
    pub has_output: bool,
}

impl Compilation {
    pub fn group(configs: Vec<TsConfig>) -> Vec<Self> {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        configs.into_iter().for_each(|config| by_folder.entry(config.out.clone()).or_default().push(config));
        by_folder.into_values().map(Self::read).collect()
    }

    fn read(configs: Vec<TsConfig>) -> Self {
        let (out, roots) = (&configs[0].out, &configs[0].roots);
        let base = roots[0].ancestors().find(|base| roots.iter().all(|root| root.starts_with(base)));
        let base = base.unwrap_or(&roots[0]);
        let (mut sources, outputs) = rayon::join(
            || roots.iter().flat_map(|root| files_in(root)).filter(|file| !file.starts_with(out)).collect::<Vec<_>>(),
            || files_in(out),
        );
        // Copies go first, so that the copy of `a.lua` is not taken for the output of `a.ts`.
        sources.sort_by_cached_key(|source| (is_typescript(source), source.clone().into_os_string()));
        sources.dedup();

        let mut unclaimed = FxHashSet::from_iter(outputs);
        let (mut files, mut declarations) = (Vec::new(), Vec::new());
        for source in sources {
            let mirrored = out.join(source.strip_prefix(base).unwrap_or(&source));
            if source.to_string_lossy().ends_with(".d.ts") {
                declarations.push(source);
            } else if is_typescript(&source) {
                let [luau, lua] = ["luau", "lua"].map(|extension| compiled_path(&mirrored, extension));
                let output = if !unclaimed.contains(&luau) && unclaimed.contains(&lua) { lua } else { luau };
                let has_output = unclaimed.remove(&output);
                if has_output || configs.iter().any(|config| config.includes(&source)) {
                    files.push(File { source, output, is_compiled: true, has_output });
                }
            } else if is_script(&source) || is_data(&source) {
                files.push(File {
                    source,
                    has_output: unclaimed.remove(&mirrored),
                    output: mirrored,
                    is_compiled: false,
                });
            }
        }
        let mut orphans: Vec<_> = unclaimed.into_iter().filter(|file| is_script(file)).collect();
        orphans.sort();
        Self { configs, files, declarations, orphans }
    }

    pub fn config(&self) -> &TsConfig {
        &self.configs[0]
    }

    /// Whether a path lies among its sources or its outputs.
    pub fn holds(&self, path: &Path) -> bool {
        self.config().roots.iter().chain([&self.config().out]).any(|folder| path.starts_with(folder))
    }

    pub fn is_mounted(&self, mounts: &[PathBuf]) -> bool {
        let out = &self.config().out;
        mounts.iter().any(|mount| mount.starts_with(out) || out.starts_with(mount))
    }

    pub fn scripts(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| is_script(&file.output))
    }
}

/// Whether a folder holds the compiler's runtime library.
pub fn has_runtime(folder: &Path) -> bool {
    ["RuntimeLib.lua", "RuntimeLib.luau"].iter().any(|name| folder.join(name).is_file())
}

/// Snapshots are read from beside their sources, so the compiler's copies of them do not count.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .hidden(true)
        .follow_links(true)
        .filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != SNAPSHOT_FOLDER)
        .build();
    let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).collect()
}

/// `index.ts` becomes `init.luau`, and `index.spec.ts` becomes `init.spec.luau`.
fn compiled_path(mirrored: &Path, extension: &str) -> PathBuf {
    let path = mirrored.with_extension(extension);
    let rest = path.file_name().and_then(|name| name.to_str()?.strip_prefix("index."));
    rest.map(|rest| path.with_file_name(format!("init.{rest}"))).unwrap_or(path)
}
