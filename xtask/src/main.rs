//! The one entry point for chores.

mod generate;

fn main() -> anyhow::Result<()> {
    generate::write(&std::env::current_dir()?)
}
