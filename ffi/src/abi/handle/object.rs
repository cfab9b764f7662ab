//! The objects that handles can refer to.

use std::sync::Arc;

use keel_core::base::Result;
use keel_core::table::{Membership, Part, Shared};
use parking_lot::Mutex;

/// An object behind a handle.
pub(crate) trait Object: Send + Sync + 'static {
    /// True once the object has ended with its owner, which makes its handle stale.
    fn has_ended(&self) -> bool {
        false
    }

    /// True if a call through another handle panicked while it was changing this object.
    fn is_poisoned(&self) -> bool {
        false
    }

    /// Called when the host destroys the handle. Fails if something else owns the object.
    fn end(&self) -> Result<()> {
        Ok(())
    }
}

impl<T: Send + Sync + 'static> Object for Arc<T> {}

impl<T: Send + 'static> Object for Mutex<T> {}

impl<T: Part> Object for Shared<T> {
    #[inline]
    fn has_ended(&self) -> bool {
        self.membership() == Membership::Ended
    }

    #[inline]
    fn is_poisoned(&self) -> bool {
        Shared::is_poisoned(self)
    }

    fn end(&self) -> Result<()> {
        self.end_alone()
    }
}
