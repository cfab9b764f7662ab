//! What one peer can make another hold or do. `docs/limits.md` lists them.

/// The most players in a match.
pub const MOST_PLAYERS: u32 = 64;
/// The most watchers in a match.
pub const MOST_WATCHERS: u32 = 256;
/// The most connections that have yet to say hello. One more closes the oldest.
pub const MOST_STRANGERS: usize = 64;
/// The most bytes in one command.
pub const LONGEST_COMMAND: usize = 1 << 16;
/// The overhead that each message is charged on top of its bytes, in [`BURST`] and the limits on waiting bytes.
pub const MESSAGE_COST: usize = 32;
/// The bytes that a guest may send at once.
pub const BURST: usize = 1 << 18;
/// The bytes a second that a guest may send after that.
pub const BYTES_A_SECOND: usize = 1 << 15;
/// The bytes of one player's commands that may wait for their ticks.
pub const MOST_WAITING_BYTES: usize = 1 << 20;
/// How many ticks ahead a command may be stamped.
pub const FARTHEST_TICK: u64 = 1 << 16;
/// The most ticks of input delay.
pub const LONGEST_INPUT_DELAY: u32 = 255;
/// How many ticks a guest runs ahead of the last confirmed one.
pub const MOST_PREDICTED: u64 = 32;
/// The highest speed that a guest may ask for.
pub const FASTEST: u32 = 1000;
/// The most bytes in a world's save, before it is compressed.
pub const LARGEST_STATE: usize = 1 << 28;
/// The most bytes that wait to be sent on a connection, or to be read or run by a guest.
pub const LONGEST_BACKLOG: usize = 1 << 27;
/// The most bytes in a guest's hello, which lists its mods.
pub const LONGEST_HELLO: usize = 1 << 20;
/// The most bytes in a game's version.
pub const LONGEST_VERSION: usize = 256;
/// The bytes that a reason or a report is cut to.
pub const LONGEST_TEXT: usize = 2048;
/// How many desyncs of one guest are repaired in a minute. One more drops it.
pub const MOST_REPAIRS: usize = 5;
/// The most notices that wait. One more drops the oldest.
pub const MOST_NOTICES: usize = 1024;
