//! What crosses between scripts and the core: arguments, results, refusals, enums and files.

mod any;
mod arguments;
pub mod driver;
pub mod enums;
pub mod files;
mod optional;
mod options;
pub mod refusal;
mod results;

pub use any::{Any, Numbers};
pub use arguments::{fixed, nanoseconds, narrow, required, sides, type_name};
pub use optional::{Given, Maybe};
pub use options::Options;
pub use refusal::Answer;
pub use results::{Emitter, floats, ints, packed, strings, text};

use keel_core::base::Result;
use keel_core::refuse;
use keel_core::table::{Membership, Part, Shared};

/// The part, or an error if it was destroyed with its world.
pub fn living<'a, T: Part>(part: &'a Shared<T>, what: &str) -> Result<&'a Shared<T>> {
    if part.membership() == Membership::Ended {
        refuse!(WrongState, "this {what} ended with the world that adopted it");
    }
    Ok(part)
}
