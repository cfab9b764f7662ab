use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use parking_lot::{MappedRwLockReadGuard, MappedRwLockWriteGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::Result;
use crate::refuse;

/// Read access to a [`Shared`] value, for the length of one call.
pub struct ReadGuard<'a, T>(MappedRwLockReadGuard<'a, T>);

/// Write access to a [`Shared`] value, for the length of one call.
pub struct WriteGuard<'a, T>(MappedRwLockWriteGuard<'a, T>, &'a AtomicBool);

/// Who decides when a [`Shared`] value ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Membership {
    /// The host does.
    Alone,
    /// The world that adopted it does.
    Adopted,
    /// It has ended, and what still points at it must treat it as gone.
    Ended,
}

/// A mutable part behind its own lock, which a host's handle and a world can both hold.
#[derive(Debug)]
pub struct Shared<T>(Arc<Cell<T>>);

#[derive(Debug)]
struct Cell<T> {
    // The inner `Arc` lets `lend` keep the value readable, and unwritable, with no lock held.
    value: RwLock<Arc<T>>,
    membership: AtomicU8,
    poisoned: AtomicBool,
}

impl<T> Shared<T> {
    /// Shares a part that no world has adopted.
    pub fn new(value: T) -> Self {
        Self(Arc::new(Cell {
            value: RwLock::new(Arc::new(value)),
            membership: AtomicU8::new(Membership::Alone as u8),
            poisoned: AtomicBool::new(false),
        }))
    }

    /// Locks for reading. One call may read the same part twice, as both operands of an operation.
    #[inline]
    pub fn read(&self) -> ReadGuard<'_, T> {
        ReadGuard(RwLockReadGuard::map(self.0.value.read_recursive(), |value| &**value))
    }

    /// Locks for writing. Refused while the value is [lent](Self::lend).
    #[inline]
    pub fn write(&self) -> Result<WriteGuard<'_, T>> {
        match RwLockWriteGuard::try_map(self.0.value.write(), Arc::get_mut) {
            Ok(guard) => Ok(WriteGuard(guard, &self.0.poisoned)),
            Err(_) => refuse!(Busy, "nothing here can change while a cost callback runs"),
        }
    }

    /// The value with no lock held, for work that runs host code. Reads go on; writes are refused.
    pub fn lend(&self) -> Arc<T> {
        Arc::clone(&self.0.value.read_recursive())
    }

    /// A number that is equal for clones, and gives two parts an order to be locked in.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Who decides when the value ends.
    #[inline]
    pub fn membership(&self) -> Membership {
        [Membership::Alone, Membership::Adopted, Membership::Ended]
            [usize::from(self.0.membership.load(Ordering::Acquire))]
    }

    /// Whether a panic cut a write short, through whichever owner it came.
    #[inline]
    pub fn is_poisoned(&self) -> bool {
        self.0.poisoned.load(Ordering::Relaxed)
    }

    /// Hands the part to a world. A part is adopted once.
    pub fn adopt(&self) -> Result<()> {
        self.leave_alone(Membership::Adopted, "a world has already adopted this part")
    }

    /// Ends the part at the host's wish, unless a world has adopted it.
    pub fn end_alone(&self) -> Result<()> {
        self.leave_alone(Membership::Ended, "a world has adopted this part, and it ends with that world")
    }

    /// Ends the part, as its world does when it ends.
    pub fn end(&self) {
        self.0.membership.store(Membership::Ended as u8, Ordering::Release);
    }

    fn leave_alone(&self, next: Membership, if_adopted: &str) -> Result<()> {
        match self.0.membership.compare_exchange(
            Membership::Alone as u8,
            next as u8,
            Ordering::AcqRel,
            Ordering::Acquire,
        ) {
            Ok(_) => Ok(()),
            Err(now) if now == Membership::Adopted as u8 => refuse!(WrongState, "{if_adopted}"),
            Err(_) => refuse!(WrongState, "this part has been destroyed"),
        }
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for ReadGuard<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for WriteGuard<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for WriteGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Drop for WriteGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.1.store(true, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ErrorKind;

    #[test]
    fn a_lent_value_reads_but_refuses_writes() {
        let part = Shared::new(1);
        let lent = part.lend();
        assert_eq!(*part.read(), 1);
        assert_eq!(part.write().err().unwrap().kind(), ErrorKind::Busy);
        drop(lent);
        *part.write().unwrap() = 2;
        assert_eq!(*part.read(), 2);
    }

    #[test]
    fn only_a_panic_while_writing_poisons() {
        let part = Shared::new(1);
        let fails = |work: &dyn Fn()| std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err();
        assert!(fails(&|| assert_eq!(*part.read(), 2)) && !part.is_poisoned());
        assert!(fails(&|| assert_eq!(*part.write().unwrap(), 2)) && part.is_poisoned());
    }

    #[test]
    fn an_adopted_part_ends_only_with_its_world() {
        let part = Shared::new(());
        part.adopt().unwrap();
        assert!(part.adopt().is_err() && part.end_alone().is_err());
        part.clone().end();
        assert_eq!(part.membership(), Membership::Ended);
    }
}
