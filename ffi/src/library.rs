//! The library as a whole: its version, the last error and its threads.

use std::ffi::c_char;

use keel_core::base::threads;

use crate::abi::{KEEL_OK, KeelStatus, TextBuffer, guard, with_last_error};

/// The version of this header: major * 1000000 + minor * 1000 + patch.
pub const KEEL_VERSION: u32 = 2000;

/// The version of the library, in the form of `KEEL_VERSION`. A program works with any library whose
/// version is at least that of the header it was built with.
#[unsafe(no_mangle)]
pub extern "C" fn keel_version() -> u32 {
    KEEL_VERSION
}

/// The sentence that names the cause of the calling thread's last refused call. It stays until the
/// next refusal; this call never replaces it. A buffer that is too small gets as much as fits, with
/// a closing zero, and `KEEL_ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_last_error(buffer: *mut c_char, capacity: usize, needed: *mut usize) -> KeelStatus {
    let mut status = KEEL_OK;
    let guarded = guard(|| {
        let copied = with_last_error(|message| TextBuffer::new(buffer, capacity, needed)?.set_or_cut(message));
        status = copied.map_or_else(|refusal| refusal.status(), |()| KEEL_OK);
        Ok(())
    });
    if guarded == KEEL_OK { status } else { guarded }
}

/// Caps the threads that one call of Keel uses, for the whole process. 1 stops Keel's own threads,
/// and 0, the default, means one per core. The number never changes a result.
#[unsafe(no_mangle)]
pub extern "C" fn keel_threads_set_limit(limit: u32) -> KeelStatus {
    guard(|| {
        threads::set_limit(limit as usize);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_is_the_crates() {
        let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
        assert_eq!(super::keel_version(), parts.fold(0, |number, part| number * 1000 + part));
    }
}
