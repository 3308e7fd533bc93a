use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use walkdir::WalkDir;

#[path = "src/vm/compiler.rs"]
mod compiler;

fn main() -> Result<(), Box<dyn Error>> {
    // It is embedded in the binary, where Cargo cannot see it.
    println!("cargo::rerun-if-changed=types");
    let output = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo named no folder for the output")?);
    embed_modules(&output)?;

    let target = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if target("OS") == "linux" && env::var("HOST") == env::var("TARGET") {
        link_cpp_library_statically(&output);
    }
    Ok(())
}

/// Writes the list that `src/embedded.rs` includes, so that no run has to compile perilune's own Luau.
fn embed_modules(output: &Path) -> Result<(), Box<dyn Error>> {
    let mut list = String::new();
    for folder in ["runtime", "lib", "harness"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let file = entry?.into_path();
            let path = file.to_string_lossy().replace('\\', "/");
            let Some(name) = path.strip_suffix(".luau") else { continue };
            let source = fs::read(&file)?;
            let bytecode = compiler::to_bytecode(&source, compiler::Levels::STUDIO)
                .map_err(|error| format!("{path}:{}: {}", error.line, error.message))?;
            let (source, bytecode) = (source.escape_ascii(), bytecode.escape_ascii());
            writeln!(list, r#"Module {{ name: {name:?}, source: b"{source}", bytecode: b"{bytecode}" }},"#)?;
        }
    }
    Ok(fs::write(output.join("modules.rs"), format!("&[{list}]"))?)
}

/// Loading the shared library is a quarter of an empty script's time. A system without the archive keeps it.
fn link_cpp_library_statically(folder: &Path) -> Option<()> {
    const ARCHIVE: &str = "libstdc++.a";
    let compiler = env::var_os("CXX").unwrap_or("c++".into());
    let found = Command::new(compiler).arg(format!("-print-file-name={ARCHIVE}")).output().ok()?.stdout;
    fs::copy(Path::new(str::from_utf8(&found).ok()?.trim()), folder.join(ARCHIVE)).ok()?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    Some(())
}
