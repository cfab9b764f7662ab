//! Statuses. A number is never reused.

use keel_core::base::ErrorKind;

/// What a call returns: `KEEL_OK`, or a `KEEL_ERROR_*` that `keel_last_error` explains.
pub type KeelStatus = i32;

/// The call did its work.
pub const KEEL_OK: KeelStatus = 0;
/// A required pointer is null.
pub const KEEL_ERROR_NULL_POINTER: KeelStatus = 1;
/// An argument is out of range or contradicts another.
pub const KEEL_ERROR_INVALID_ARGUMENT: KeelStatus = 2;
/// A text is not UTF-8.
pub const KEEL_ERROR_INVALID_UTF8: KeelStatus = 3;
/// The handle is null, or its object has been destroyed.
pub const KEEL_ERROR_STALE_HANDLE: KeelStatus = 4;
/// The handle is of another kind of object.
pub const KEEL_ERROR_WRONG_HANDLE_KIND: KeelStatus = 5;
/// An output does not fit; `needed` says what would.
pub const KEEL_ERROR_BUFFER_TOO_SMALL: KeelStatus = 6;
/// A `struct_size` is not set, or the struct uses fields that this library does not know.
pub const KEEL_ERROR_UNSUPPORTED_STRUCT: KeelStatus = 7;
/// A fault in Keel itself was caught. The object of the call is now poisoned.
pub const KEEL_ERROR_PANIC: KeelStatus = 8;
/// An earlier panic left the object unfit for anything but destroying.
pub const KEEL_ERROR_POISONED: KeelStatus = 9;
/// No such name or id.
pub const KEEL_ERROR_NOT_FOUND: KeelStatus = 10;
/// The name or id is taken.
pub const KEEL_ERROR_ALREADY_EXISTS: KeelStatus = 11;
/// The value has another type than the one asked for.
pub const KEEL_ERROR_WRONG_TYPE: KeelStatus = 12;
/// A data file has errors; the diagnostics list them.
pub const KEEL_ERROR_BAD_DATA: KeelStatus = 13;
/// A file that Keel wrote is damaged.
pub const KEEL_ERROR_CORRUPT: KeelStatus = 14;
/// A file comes from a later version of Keel.
pub const KEEL_ERROR_UNSUPPORTED_VERSION: KeelStatus = 15;
/// A documented limit was passed.
pub const KEEL_ERROR_LIMIT_EXCEEDED: KeelStatus = 16;
/// The object is in use by a pass or a cost callback.
pub const KEEL_ERROR_BUSY: KeelStatus = 17;
/// The call is not allowed at this point in the object's life.
pub const KEEL_ERROR_WRONG_STATE: KeelStatus = 18;
/// A divisor is zero.
pub const KEEL_ERROR_DIVISION_BY_ZERO: KeelStatus = 19;
/// A result does not fit its type.
pub const KEEL_ERROR_OVERFLOW: KeelStatus = 20;
/// The file system refused.
pub const KEEL_ERROR_IO: KeelStatus = 21;
/// A save names content that is gone.
pub const KEEL_ERROR_MISSING_CONTENT: KeelStatus = 22;
/// Two runs that should agree do not.
pub const KEEL_ERROR_DESYNC: KeelStatus = 23;
/// The host said that a step failed.
pub const KEEL_ERROR_HOST_FAILED: KeelStatus = 24;

pub(crate) fn status_of(kind: ErrorKind) -> KeelStatus {
    match kind {
        ErrorKind::InvalidArgument => KEEL_ERROR_INVALID_ARGUMENT,
        ErrorKind::NotFound => KEEL_ERROR_NOT_FOUND,
        ErrorKind::AlreadyExists => KEEL_ERROR_ALREADY_EXISTS,
        ErrorKind::WrongType => KEEL_ERROR_WRONG_TYPE,
        ErrorKind::BadData => KEEL_ERROR_BAD_DATA,
        ErrorKind::Corrupt => KEEL_ERROR_CORRUPT,
        ErrorKind::UnsupportedVersion => KEEL_ERROR_UNSUPPORTED_VERSION,
        ErrorKind::LimitExceeded => KEEL_ERROR_LIMIT_EXCEEDED,
        ErrorKind::Busy => KEEL_ERROR_BUSY,
        ErrorKind::WrongState => KEEL_ERROR_WRONG_STATE,
        ErrorKind::DivisionByZero => KEEL_ERROR_DIVISION_BY_ZERO,
        ErrorKind::Overflow => KEEL_ERROR_OVERFLOW,
        ErrorKind::Io => KEEL_ERROR_IO,
        ErrorKind::MissingContent => KEEL_ERROR_MISSING_CONTENT,
        ErrorKind::Desync => KEEL_ERROR_DESYNC,
        ErrorKind::HostFailed => KEEL_ERROR_HOST_FAILED,
    }
}
