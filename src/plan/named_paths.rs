//! Checks that each path or glob by which the settings choose tests matches something. A mistyped one would
//! leave tests out, and the rest would still pass.

use std::path::{Path, PathBuf};

use super::Spec;
use super::survey::Survey;
use crate::config::{FILE_NAME, Problem, Settings, normalize};

pub fn check_setup_files(settings: &Settings) -> Result<(), Problem> {
    let Some(missing) = settings.setup_files.iter().find(|path| !path.is_file()) else { return Ok(()) };
    let message = format!("{FILE_NAME}: setup file \"{}\" does not exist", settings.show(missing));
    Err(Problem::new(message, format!("paths in `setup-files` start from the folder of {FILE_NAME}")))
}

pub fn check(settings: &Settings, survey: &Survey, specs: &[Spec], notes: &mut Vec<String>) -> Result<(), Problem> {
    let (root, defaults) = (&settings.root, Settings::default());
    let mut faults = Vec::new();
    for (key, folder, default) in [
        ("unit-folder", &settings.unit_folder, defaults.unit_folder),
        ("e2e-folder", &settings.e2e_folder, defaults.e2e_folder),
    ] {
        if *folder != normalize(root, default) && !folder.is_dir() {
            faults.push(format!("`{key}` is \"{}\", and there is no such folder", settings.show(folder)));
        }
    }
    let scripts = || survey.scripts.iter().chain(specs.iter().flat_map(|spec| spec.file.iter().chain(&spec.authored)));
    for pattern in settings.script_tests.unmatched(root, scripts().map(PathBuf::as_path)) {
        faults.push(format!("\"{pattern}\" in `script-tests` matches no Luau file"));
    }
    if let Some(roots) = &settings.roots {
        let paths = scripts().chain(&survey.folders).map(PathBuf::as_path);
        let missing = roots.unmatched(root, paths).into_iter().filter(|path| !normalize(root, path).exists());
        faults.extend(missing.map(|pattern| format!("\"{pattern}\" in `roots` matches no file or folder")));
    }
    if let Some(file) = settings.typecheck.tsconfig.as_ref().filter(|_| settings.typecheck.enabled)
        && !normalize(root, file).exists()
    {
        faults.push(format!("the tsconfig for type tests, \"{}\", does not exist", settings.show(file)));
    }
    // Another runner's settings must go on working as they are, and that runner may allow this.
    if let Some(fault) = faults.first().filter(|_| root.join(FILE_NAME).exists()) {
        let hint = format!("correct or remove it; paths start from the folder of {FILE_NAME}");
        return Err(Problem::new(format!("{FILE_NAME}: {fault}"), hint));
    }
    notes.extend(faults);

    // These settings only choose where tests run, so a mistake in one loses no test.
    for (key, globs) in [("pin.engine", &settings.pin.engine), ("pin.sim", &settings.pin.sim)] {
        let unmatched = globs.unmatched(root, specs.iter().map(|spec| Path::new(&spec.shown_path)));
        notes.extend(unmatched.iter().map(|pattern| format!("\"{pattern}\" in `{key}` matches no spec")));
    }
    Ok(())
}
