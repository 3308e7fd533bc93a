use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    // These are embedded in the binary, where Cargo cannot see them.
    println!("cargo::rerun-if-changed=runtime");
    println!("cargo::rerun-if-changed=lib");
    println!("cargo::rerun-if-changed=harness");
    println!("cargo::rerun-if-changed=types");

    let target = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if target("OS") == "linux" && env::var("HOST") == env::var("TARGET") {
        link_cpp_library_statically();
    }
}

/// Loading the shared library is a quarter of an empty script's time. A system without the archive keeps it.
fn link_cpp_library_statically() -> Option<()> {
    const ARCHIVE: &str = "libstdc++.a";
    let compiler = env::var_os("CXX").unwrap_or("c++".into());
    let found = Command::new(compiler).arg(format!("-print-file-name={ARCHIVE}")).output().ok()?.stdout;
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    fs::copy(Path::new(str::from_utf8(&found).ok()?.trim()), folder.join(ARCHIVE)).ok()?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    Some(())
}
