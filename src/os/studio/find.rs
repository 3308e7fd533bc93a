//! Where Studio is installed, and where it looks for plugins.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

const WINDOWS_PROGRAM: &str = "RobloxStudioBeta.exe";
const BOOTSTRAPPERS: [&str; 4] = ["Bloxstrap", "Fishstrap", "Froststrap", "Voidstrap"];
const FLATPAK: &str = "org.vinegarhq.Vinegar";

#[derive(Clone)]
pub struct Install {
    /// What to start. On Linux that is Vinegar, which then starts Studio.
    pub program: PathBuf,
    /// Studio's own program.
    pub executable: PathBuf,
    /// What goes before Studio's own arguments.
    pub leading_arguments: Vec<OsString>,
    /// Where to put files, if Studio cannot see the temporary folder.
    pub shared_folder: Option<PathBuf>,
    pub is_under_wine: bool,
}

impl Install {
    /// A program, the folder or macOS application that holds one, or the folder that holds its `Versions`.
    pub fn at(path: &Path) -> Option<Self> {
        let inside = [WINDOWS_PROGRAM, "Contents/MacOS/RobloxStudio", "Contents/MacOS/RobloxStudioBeta"];
        let program = inside.iter().map(|name| path.join(name)).chain([path.to_owned()]).find(|it| it.is_file());
        let program = program.or_else(|| newest_build(&path.join("Versions")))?;
        let is_under_wine = program.file_name().is_some_and(|name| name == "vinegar");
        Some(Self {
            executable: program.clone(),
            program,
            leading_arguments: Vec::new(),
            shared_folder: None,
            is_under_wine,
        })
    }

    pub fn find() -> Option<Self> {
        match env::consts::OS {
            "windows" => on_windows(),
            "macos" => [Some("/".into()), env::home_dir()]
                .into_iter()
                .find_map(|top| Self::at(&top?.join("Applications/RobloxStudio.app"))),
            _ => vinegar().map(|(install, _)| install),
        }
    }

    /// The folder that holds `content` and `BuiltInPlugins`.
    pub fn resources(&self) -> Option<PathBuf> {
        let folder = self.executable.parent()?;
        Some(if folder.ends_with("Contents/MacOS") { folder.with_file_name("Resources") } else { folder.to_owned() })
    }

    /// An absolute path as Studio must be given it. With a `\\?\` path it silently opens a blank place.
    pub fn spell(&self, path: &Path) -> OsString {
        let mut spelled = OsString::new();
        if self.is_under_wine {
            spelled.push(format!("Z:{}", path.to_string_lossy().replace('/', "\\")));
        } else {
            spelled.push(dunce::simplified(path));
        }
        spelled
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where this user's programs keep their own data.
pub fn user_folder() -> Option<PathBuf> {
    match env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => Some(env::home_dir()?.join("Library/Application Support")),
        _ => variable("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share"))),
    }
}

/// It may not exist yet.
pub fn plugin_folder() -> Option<PathBuf> {
    let parent = match env::consts::OS {
        "windows" => user_folder()?,
        "macos" => env::home_dir()?.join("Documents"),
        _ => {
            let (_, data) = vinegar()?;
            let in_prefix = children(&data.join("prefixes/studio/drive_c/users")).map(|it| it.join("AppData/Local"));
            let mut candidates = [data.join("appdata")].into_iter().chain(in_prefix);
            candidates.find(|folder| folder.join("Roblox").is_dir()).unwrap_or(data.join("appdata"))
        }
    };
    Some(parent.join("Roblox").join("Plugins"))
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The Player's builds lie among Studio's, and an update leaves empty folders.
fn newest_build(versions: &Path) -> Option<PathBuf> {
    let programs = children(versions).map(|build| build.join(WINDOWS_PROGRAM));
    let dated = programs.filter_map(|program| Some((program.metadata().ok()?.modified().ok()?, program)));
    dated.max().map(|(_, program)| program)
}

fn on_windows() -> Option<Install> {
    // After an update this can name a folder that is gone.
    let content = registry(r"Software\Roblox\RobloxStudio", "ContentFolder");
    content.and_then(|content| Install::at(content.parent()?)).or_else(|| {
        let usual = |name: &str| Some(user_folder()?.join(name));
        let chosen =
            |name| registry(&format!(r"Software\Microsoft\Windows\CurrentVersion\Uninstall\{name}"), "InstallLocation");
        let others = BOOTSTRAPPERS.into_iter().flat_map(|name| [chosen(name), usual(name)]);
        [usual("Roblox")]
            .into_iter()
            .chain(others)
            .find_map(|root| Install::at(&newest_build(&root?.join("Versions"))?))
    })
}

#[cfg(windows)]
fn registry(key: &str, name: &str) -> Option<PathBuf> {
    let key = winreg::RegKey::predef(winreg::enums::HKEY_CURRENT_USER).open_subkey(key).ok()?;
    key.get_value::<OsString, _>(name).ok().map(PathBuf::from)
}

#[cfg(not(windows))]
fn registry(_key: &str, _name: &str) -> Option<PathBuf> {
    None
}

/// With Vinegar's data folder. A Vinegar that has not downloaded Studio yet does not count.
fn vinegar() -> Option<(Install, PathBuf)> {
    let command = |name: &str, data: PathBuf| {
        let executable = newest_build(&data.join("versions"))?;
        let install = env::split_paths(&env::var_os("PATH")?).find_map(|folder| Install::at(&folder.join(name)))?;
        Some((Install { executable, is_under_wine: true, ..install }, data))
    };
    command("vinegar", user_folder()?.join("vinegar")).or_else(|| {
        let sandbox = env::home_dir()?.join(".var/app").join(FLATPAK);
        let (install, data) = command("flatpak", sandbox.join("data/vinegar"))?;
        let (leading_arguments, shared_folder) = (vec!["run".into(), FLATPAK.into()], Some(sandbox.join("cache")));
        Some((Install { leading_arguments, shared_folder, ..install }, data))
    })
}
