#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>Why a call was refused. A refused call changes nothing.</summary>
    public enum KeelStatus
    {
        /// <summary>The call did its work.</summary>
        Ok = KEEL_OK,

        /// <summary>A required pointer is null.</summary>
        NullPointer = KEEL_ERROR_NULL_POINTER,

        /// <summary>An argument is out of range or contradicts another.</summary>
        InvalidArgument = KEEL_ERROR_INVALID_ARGUMENT,

        /// <summary>A text is not UTF-8.</summary>
        InvalidUtf8 = KEEL_ERROR_INVALID_UTF8,

        /// <summary>The object has been disposed, or has ended with its owner.</summary>
        StaleHandle = KEEL_ERROR_STALE_HANDLE,

        /// <summary>The object is of another kind.</summary>
        WrongHandleKind = KEEL_ERROR_WRONG_HANDLE_KIND,

        /// <summary>An output does not fit.</summary>
        BufferTooSmall = KEEL_ERROR_BUFFER_TOO_SMALL,

        /// <summary>The library is older than this assembly.</summary>
        UnsupportedStruct = KEEL_ERROR_UNSUPPORTED_STRUCT,

        /// <summary>A fault in Keel itself was caught. The object of the call is now poisoned.</summary>
        Panic = KEEL_ERROR_PANIC,

        /// <summary>An earlier panic left the object unfit for anything but disposing.</summary>
        Poisoned = KEEL_ERROR_POISONED,

        /// <summary>No such name or id.</summary>
        NotFound = KEEL_ERROR_NOT_FOUND,

        /// <summary>The name or id is taken.</summary>
        AlreadyExists = KEEL_ERROR_ALREADY_EXISTS,

        /// <summary>The value has another type than the one asked for.</summary>
        WrongType = KEEL_ERROR_WRONG_TYPE,

        /// <summary>A data file has errors.</summary>
        BadData = KEEL_ERROR_BAD_DATA,

        /// <summary>A file that Keel wrote is damaged.</summary>
        Corrupt = KEEL_ERROR_CORRUPT,

        /// <summary>A file or an assembly comes from a later version of Keel.</summary>
        UnsupportedVersion = KEEL_ERROR_UNSUPPORTED_VERSION,

        /// <summary>A documented limit was passed.</summary>
        LimitExceeded = KEEL_ERROR_LIMIT_EXCEEDED,

        /// <summary>The object is in use by a pass or a cost calculator.</summary>
        Busy = KEEL_ERROR_BUSY,

        /// <summary>The call is not allowed at this point in the object's life.</summary>
        WrongState = KEEL_ERROR_WRONG_STATE,

        /// <summary>A divisor is zero.</summary>
        DivisionByZero = KEEL_ERROR_DIVISION_BY_ZERO,

        /// <summary>A result does not fit its type.</summary>
        Overflow = KEEL_ERROR_OVERFLOW,

        /// <summary>The file system refused.</summary>
        IO = KEEL_ERROR_IO,

        /// <summary>A save names content that is gone.</summary>
        MissingContent = KEEL_ERROR_MISSING_CONTENT,

        /// <summary>Two runs that should agree do not.</summary>
        Desync = KEEL_ERROR_DESYNC,

        /// <summary>The game's own code threw an exception.</summary>
        HostFailed = KEEL_ERROR_HOST_FAILED,
    }
}
