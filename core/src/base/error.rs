use std::sync::OnceLock;

use super::names::Candidates;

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
#[derive(Clone, thiserror::Error)]
#[error("{}", self.message())]
pub struct Error(Box<Cause>); // Boxed, so that a hot call's result fits in registers.

#[derive(Clone)]
struct Cause {
    kind: ErrorKind,
    sentence: String,
    /// A name that was not found, and the names that it may be a misspelling of.
    missing: Option<(String, Candidates)>,
    /// The message with its "did you mean", computed on first use.
    hinted: OnceLock<String>,
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind(), self.message()) == (other.kind(), other.message())
    }
}

impl Eq for Error {}

impl std::fmt::Debug for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}: {self}", self.kind())
    }
}

/// The result of anything that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes a refusal.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Cause { kind, sentence: message.into(), missing: None, hinted: OnceLock::new() }))
    }

    /// Ends the message with a "did you mean". That is slow to work out, so it waits until the message is read.
    #[must_use]
    pub fn suggesting(mut self, name: &str, candidates: Candidates) -> Self {
        (self.0.missing, self.0.hinted) = (Some((name.to_owned(), candidates)), OnceLock::new());
        self
    }

    /// The class of the cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The sentence for a person.
    pub fn message(&self) -> &str {
        let Cause { sentence, missing, hinted, .. } = &*self.0;
        missing.as_ref().map_or(sentence, |(name, names)| hinted.get_or_init(|| sentence.clone() + &names.hint(name)))
    }

    /// Prefixes the message with where the error happened.
    #[must_use]
    pub fn within(mut self, place: impl std::fmt::Display) -> Self {
        (self.0.sentence, self.0.hinted) = (format!("{place}: {}", self.0.sentence), OnceLock::new());
        self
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
