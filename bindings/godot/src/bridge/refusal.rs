//! How a refused call reaches a script: a logged message, and an error code or a neutral value.

use std::cell::{Cell, RefCell};

use godot::global::{Error as Code, push_error, push_warning};
use godot::meta::Element;
use godot::meta::error::{CallOutcome, ErrorToGodot};
use godot::prelude::*;
use keel_core::base::{Error, ErrorKind};

/// What a method that can be refused returns. Scripts see an `Error` for `()`, and otherwise the value.
pub type Answer<T = ()> = Result<T, Refusal>;

/// The core's error, in a type that Godot's traits can be implemented for.
pub struct Refusal(pub Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

thread_local! {
    static LAST: RefCell<Option<Error>> = const { RefCell::new(None) };
    static LOGGING: Cell<bool> = const { Cell::new(true) };
}

/// The error of the last fallible call, if it failed.
pub fn last() -> Option<Error> {
    LAST.with_borrow(Clone::clone)
}

/// Runs work that logs no refusal, and leaves the last one as it was.
pub fn unnoticed<T>(work: impl FnOnce() -> T) -> T {
    let (last, was_logging) = (LAST.take(), LOGGING.replace(false));
    let result = work();
    LAST.set(last);
    LOGGING.set(was_logging);
    result
}

pub fn set_logging(enabled: bool) {
    LOGGING.set(enabled);
}

pub fn is_logging() -> bool {
    LOGGING.get()
}

pub fn log_error(message: impl std::fmt::Display) {
    if LOGGING.get() {
        push_error(&[format!("Keel: {message}").to_variant()]);
    }
}

pub fn log_warning(message: impl std::fmt::Display) {
    if LOGGING.get() {
        push_warning(&[format!("Keel: {message}").to_variant()]);
    }
}

/// Records a result as the last one, and logs it if it is an error.
#[inline]
pub fn note<T>(result: Result<T, impl Into<Refusal>>) -> Result<T, Code> {
    match result.map_err(Into::into) {
        Ok(value) => {
            LAST.set(None);
            Ok(value)
        }
        Err(Refusal(error)) => {
            log_error(&error);
            let code = code(error.kind());
            LAST.set(Some(error));
            Err(code)
        }
    }
}

pub fn code(kind: ErrorKind) -> Code {
    match kind {
        ErrorKind::InvalidArgument | ErrorKind::DivisionByZero => Code::ERR_INVALID_PARAMETER,
        ErrorKind::NotFound => Code::ERR_DOES_NOT_EXIST,
        ErrorKind::AlreadyExists => Code::ERR_ALREADY_EXISTS,
        ErrorKind::WrongType => Code::ERR_INVALID_DATA,
        ErrorKind::BadData => Code::ERR_PARSE_ERROR,
        ErrorKind::Corrupt => Code::ERR_FILE_CORRUPT,
        ErrorKind::UnsupportedVersion => Code::ERR_FILE_UNRECOGNIZED,
        ErrorKind::LimitExceeded | ErrorKind::Overflow => Code::ERR_PARAMETER_RANGE_ERROR,
        ErrorKind::Busy => Code::ERR_BUSY,
        ErrorKind::WrongState => Code::ERR_UNAVAILABLE,
        ErrorKind::Io => Code::ERR_FILE_CANT_OPEN,
        ErrorKind::MissingContent => Code::ERR_FILE_MISSING_DEPENDENCIES,
        ErrorKind::HostFailed => Code::ERR_SCRIPT_FAILED,
        ErrorKind::Desync => Code::FAILED,
    }
}

/// A result, with what a script gets in its place after a refusal.
pub trait Returned: ToGodot {
    type Seen: ToGodot;
    fn seen(result: Result<Self, Code>) -> Self::Seen;
}

impl<T: Returned> ErrorToGodot<T> for Refusal {
    type Mapped = T::Seen;

    #[inline]
    fn result_to_godot(result: Result<T, Self>) -> CallOutcome<T::Seen> {
        CallOutcome::Return(T::seen(note(result)))
    }
}

impl Returned for () {
    type Seen = Code;
    fn seen(result: Result<(), Code>) -> Code {
        result.err().unwrap_or(Code::OK)
    }
}

impl<T: GodotClass> Returned for Gd<T> {
    type Seen = Option<Self>;
    fn seen(result: Result<Self, Code>) -> Option<Self> {
        result.ok()
    }
}

impl<T: GodotClass> Returned for Option<Gd<T>> {
    type Seen = Self;
    fn seen(result: Result<Self, Code>) -> Self {
        result.ok().flatten()
    }
}

impl<T: Element> Returned for Array<T> {
    type Seen = Self;
    fn seen(result: Result<Self, Code>) -> Self {
        result.unwrap_or_default()
    }
}

impl Returned for AnyArray {
    type Seen = Self;
    fn seen(result: Result<Self, Code>) -> Self {
        result.unwrap_or_else(|_| VarArray::new().upcast_any_array())
    }
}

macro_rules! zero_when_refused {
    ($($type:ty),*) => {$(
        impl Returned for $type {
            type Seen = Self;
            #[inline]
            fn seen(result: Result<Self, Code>) -> Self {
                result.unwrap_or_default()
            }
        }
    )*};
}
zero_when_refused!(bool, i64, f64, GString, StringName, Variant, VarDictionary, Color, Vector2, Vector2i, Rect2i);
zero_when_refused!(PackedByteArray, PackedInt64Array, PackedFloat64Array, PackedStringArray, PackedVector2Array);
