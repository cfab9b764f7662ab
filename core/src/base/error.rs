/// Why a call was refused. Each kind has one status in the C ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An argument is out of range or contradicts another.
    InvalidArgument,
    /// No such name or id.
    NotFound,
    /// The name or id is taken.
    AlreadyExists,
    /// The value has another type than the one asked for.
    WrongType,
    /// A data file has errors; the diagnostics list them.
    BadData,
    /// A file that Keel wrote is damaged.
    Corrupt,
    /// A file comes from a later version of Keel.
    UnsupportedVersion,
    /// A documented limit was passed.
    LimitExceeded,
    /// The object is in use by a pass or a cost callback.
    Busy,
    /// The call is not allowed at this point in the object's life.
    WrongState,
    /// A divisor is zero.
    DivisionByZero,
    /// A result does not fit its type.
    Overflow,
    /// The file system refused. Only the layers above the core raise it.
    Io,
    /// A save names content that is gone.
    MissingContent,
    /// Two runs that should agree do not.
    Desync,
    /// The host said that a step failed.
    HostFailed,
}

/// A refusal, with a sentence that names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.1)]
pub struct Error(Box<(ErrorKind, String)>); // Boxed, so that a hot call's result fits in registers.

/// The result of anything that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes a refusal.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// The class of the cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The sentence for a person.
    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// Says where the refusal happened, ahead of the cause.
    #[must_use]
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self::new(self.kind(), format!("{place}: {self}"))
    }
}

/// Makes an [`Error`] from an [`ErrorKind`] variant and a format string.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::base::Error::new($crate::base::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns early with an [`error!`].
#[macro_export]
macro_rules! refuse {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+).into())
    };
}
