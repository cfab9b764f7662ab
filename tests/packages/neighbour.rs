//! Someone else's Rust static library, with its own copy of the standard library.

/// Gives 1 once it has caught a panic of its own.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_catches_a_panic() -> i32 {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new("planned"))).is_err().into()
}
