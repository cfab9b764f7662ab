//! What concerns the library as a whole.

use godot::global::Error as Code;
use godot::prelude::*;
use keel_core::base::{hash, threads};

use crate::bridge::{Answer, narrow, refusal, text};

/// Keel's version, errors and threads.
///
/// A call that Keel refuses changes nothing and logs why. It returns an `Error` if it has no other result, and
/// otherwise null, zero or an empty value; `get_last_error` then tells the two apart.
///
/// Ids count from 1, and 0 means none. Where a call takes a being, a field, a state, a country, a terrain or a
/// profile, it takes its id or its name. Where it takes ids, it takes one or any array of them.
///
/// Use Keel's classes on the main thread only. On another, a call logs an error and does nothing.
#[derive(GodotClass)]
#[class(tool, no_init, base = Object)]
pub struct Keel;

#[godot_api]
impl Keel {
    /// Keel's version, such as `0.2.0`.
    #[func]
    fn get_version() -> GString {
        env!("CARGO_PKG_VERSION").into()
    }

    /// How the last call that could have been refused ended.
    #[func]
    fn get_last_error() -> Code {
        refusal::last().map_or(Code::OK, |error| refusal::code(error.kind()))
    }

    /// The sentence that names the cause of `get_last_error`, or an empty one.
    #[func]
    fn get_last_error_message() -> GString {
        refusal::last().map_or_else(GString::new, |error| text(error.message()))
    }

    /// Switches the logging of refusals and diagnostics, for a game that shows them itself.
    #[func]
    fn set_error_logging_enabled(enabled: bool) {
        refusal::set_logging(enabled);
    }

    /// Whether refusals and diagnostics are logged, as they are at the start.
    #[func]
    fn is_error_logging_enabled() -> bool {
        refusal::is_logging()
    }

    /// Internal. Calls the debugger's work, which logs no refusal and leaves the game's last error as it was.
    #[func]
    fn _call_unnoticed(work: Callable) -> Variant {
        refusal::unnoticed(|| work.call(&[]))
    }

    /// Caps the threads that one call uses: 1 stops Keel's own, and 0 means one per core. No answer depends on it.
    #[func]
    fn set_thread_limit(limit: i64) -> Answer {
        threads::set_limit(narrow::<u32>(limit, "a thread limit")? as usize);
        Ok(())
    }

    /// Keel's pinned 64-bit hash of some bytes.
    #[func]
    fn hash_bytes(bytes: PackedByteArray) -> i64 {
        hash::hash_bytes(bytes.as_slice()) as i64
    }

    /// A hash as the 16 hexadecimal digits that the other hosts and the `keel` command print.
    #[func]
    fn format_hash(hash: i64) -> GString {
        text(format!("{hash:016x}"))
    }
}
