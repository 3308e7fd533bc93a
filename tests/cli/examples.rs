use crate::support::Project;

#[test]
fn wallet() {
    Project::copy_of("examples/wallet").test(&[]).passes(3);
}

#[test]
fn testez() {
    Project::copy_of("examples/testez").test(&[]).passes(2);
}
