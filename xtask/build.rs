//! Tells the chores which platform they are built for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=HOST={}", std::env::var("HOST").unwrap_or_default());
}
