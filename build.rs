fn main() {
    // These are embedded in the binary, where Cargo cannot see them.
    println!("cargo::rerun-if-changed=runtime");
    println!("cargo::rerun-if-changed=lib");
    println!("cargo::rerun-if-changed=harness");
}
