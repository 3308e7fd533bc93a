/// Luau's compiler allocates heavily, and on Linux this also replaces the C allocator that it uses.
#[global_allocator]
static ALLOCATOR: perilune::Allocator = perilune::Allocator;

fn main() {
    perilune::cli::main();
}
