//! The handle of a part, which follows it from its own store into a world's.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{MappedRwLockReadGuard, MappedRwLockWriteGuard, RwLockReadGuard, RwLockWriteGuard};

use super::loans::{self, Loan};
use super::parts::{Entry, Parts};
use super::{Locked, MOST_PARTS};
use crate::base::Result;
use crate::refuse;
use crate::table::{Part, Selection};

/// Read access to a [`Shared`] part, for the length of one call. It holds the whole store's lock.
pub type ReadGuard<'a, T> = MappedRwLockReadGuard<'a, T>;

/// Write access to a [`Shared`] part, likewise. Nothing else of its store can be read meanwhile, by any thread.
pub struct WriteGuard<'a, T>(
    MappedRwLockWriteGuard<'a, T>,
    #[expect(dead_code, reason = "acts when dropped")] Poison<'a>,
);

/// Who owns a [`Shared`] part, and so decides when it is destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Membership {
    /// The host owns it.
    Alone,
    /// The world that adopted it owns it.
    Adopted,
    /// It has ended, and what still points at it must treat it as gone.
    Ended,
}

/// A part in a store, which a host's handle and a world can both hold.
pub struct Shared<T>(Handle, PhantomData<fn() -> T>);

/// A type-erased [`Shared`] part.
#[derive(Clone)]
pub struct Handle(Arc<Inner>);

struct Inner {
    /// Holds the part, at index 0, before a world has adopted it and after that world has ended it.
    own: Locked,
    /// The world's store, and the part's index in it.
    home: OnceLock<(Arc<Locked>, usize)>,
    /// A change that moves the part is made with both stores locked.
    membership: AtomicU8,
    poisoned: AtomicBool,
}

/// A store locked for a write to one of its parts.
pub struct Writing<'a> {
    pub(in crate::table) parts: RwLockWriteGuard<'a, Parts>,
    pub(super) index: usize,
    store: &'a Locked,
    poison: Poison<'a>,
}

/// Poisons a part if a panic interrupts a write.
struct Poison<'a>(&'a AtomicBool);

impl<T: Part> Shared<T> {
    /// Gives a part a store of its own.
    pub fn new(part: T) -> Self {
        Self::from_handle(Handle::new(Arc::new(part)))
    }

    /// Locks for reading.
    #[inline]
    pub fn read(&self) -> ReadGuard<'_, T> {
        let (parts, index) = self.0.read_store();
        RwLockReadGuard::map(parts, |parts| {
            let part: &dyn Any = parts.part_at(index);
            part.downcast_ref().expect("a handle has its part's type")
        })
    }

    /// Locks for writing. It waits for other threads' [loans](Self::lend), and is refused during this thread's own.
    #[inline]
    pub fn write(&self) -> Result<WriteGuard<'_, T>> {
        let Writing { parts, index, poison, .. } = self.0.write_store()?;
        let part = RwLockWriteGuard::map(parts, |parts| {
            let part: &mut dyn Any = parts.part_mut(index);
            part.downcast_mut().expect("a handle has its part's type")
        });
        Ok(WriteGuard(part, poison))
    }

    /// The part with no lock held, for work that runs host code. The rest of the store can be written meanwhile.
    pub fn lend(&self) -> Loan<T> {
        let ticket = self.0.place().0.loans.begin(self.identity());
        let (parts, index) = self.0.read_store();
        let part: Arc<dyn Any + Send + Sync> = parts.entry(index).part.clone();
        Loan::new(part.downcast().unwrap_or_else(|_| unreachable!("a handle has its part's type")), ticket)
    }

    /// Removes all of the rows or none. Links to them become none, or cascade.
    pub fn remove_rows(&self, rows: Selection<'_>) -> Result<()> {
        let mut locked = self.0.write_store()?;
        let index = locked.index;
        locked.parts.remove_rows(index, rows)
    }

    /// A number that is equal for clones.
    pub fn identity(&self) -> usize {
        self.0.identity()
    }

    /// Who decides when the part ends.
    #[inline]
    pub fn membership(&self) -> Membership {
        self.0.membership()
    }

    /// Whether a panic interrupted a write, through any handle.
    #[inline]
    pub fn is_poisoned(&self) -> bool {
        self.0.is_poisoned()
    }

    /// Gives a world a part that keeps its own lock, such as its clock. A part is adopted once.
    pub fn adopt(&self) -> Result<()> {
        self.0.leave_alone(Membership::Adopted)
    }

    /// Ends such a part, as its world does when it ends.
    pub fn end(&self) {
        debug_assert!(self.0.0.home.get().is_none(), "a part in a world's store ends through that store");
        self.0.0.membership.store(Membership::Ended as u8, Ordering::Release);
    }

    /// Destroys the part for the host, unless a world has adopted it.
    pub fn end_alone(&self) -> Result<()> {
        self.0.leave_alone(Membership::Ended)
    }

    pub(in crate::table) fn handle(&self) -> &Handle {
        &self.0
    }

    pub(super) fn from_handle(handle: Handle) -> Self {
        Self(handle, PhantomData)
    }
}

impl Handle {
    pub(super) fn new(part: Arc<dyn Part>) -> Self {
        let mut own = Locked::default();
        own.parts.get_mut().insert(Entry { name: String::new(), part, handle: None, baseline: None, last_write: 0 });
        Self(Arc::new(Inner { own, home: OnceLock::new(), membership: AtomicU8::new(0), poisoned: false.into() }))
    }

    /// The handle of a part that is about to be put at an index of a store.
    pub(super) fn adopted(store: &Arc<Locked>, index: usize) -> Self {
        let (home, membership) = ((Arc::clone(store), index).into(), AtomicU8::new(Membership::Adopted as u8));
        Self(Arc::new(Inner { own: Locked::default(), home, membership, poisoned: false.into() }))
    }

    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    #[inline]
    pub fn membership(&self) -> Membership {
        [Membership::Alone, Membership::Adopted, Membership::Ended]
            [usize::from(self.0.membership.load(Ordering::Acquire))]
    }

    #[inline]
    pub fn is_poisoned(&self) -> bool {
        self.0.poisoned.load(Ordering::Relaxed)
    }

    /// The locked store that holds the part, and its index there.
    #[inline]
    pub fn read_store(&self) -> (RwLockReadGuard<'_, Parts>, usize) {
        let (parts, _, index) = self.lock(Locked::read);
        (parts, index)
    }

    #[inline]
    pub fn write_store(&self) -> Result<Writing<'_>> {
        let (mut parts, mut store, mut index) = self.lock(|store| store.parts.write());
        if parts.read_only {
            refuse!(WrongState, "this part belongs to a view, which can only be read");
        } else if Arc::strong_count(&parts.entry(index).part) > 1 {
            drop(parts);
            if loans::is_lent_here(self.identity()) {
                refuse!(Busy, "a cost callback cannot change the map that it is searching");
            }
            let _turn = store.loans.wait(loans::PATIENCE_OF_A_WRITE);
            (parts, store, index) = self.lock(|store| store.parts.write());
        }
        Ok(Writing { parts, index, store, poison: Poison(&self.0.poisoned) })
    }

    /// Locks this part for writing and `source` for reading. If they are the same part, `work` gets no second one.
    pub fn writing_from(
        &self,
        source: &Self,
        work: impl FnOnce(&mut Writing<'_>, Option<&dyn Part>) -> Result<()>,
    ) -> Result<()> {
        loop {
            let mut locked = self.write_store()?;
            let (store, index) = source.place();
            if std::ptr::eq(store, locked.store) {
                let other = (index != locked.index).then(|| Arc::clone(&locked.parts.entry(index).part));
                return work(&mut locked, other.as_deref());
            } else if let Some(parts) = store.parts.try_read().filter(|_| std::ptr::eq(source.place().0, store)) {
                return work(&mut locked, Some(parts.part_at(index)));
            }
            // Waiting for one lock while holding the other could deadlock with a thread that takes them in the opposite
            // order.
            drop(locked);
            drop(source.read_store());
        }
    }

    pub(super) fn move_into(&self, store: &Arc<Locked>, name: &str) -> Result<()> {
        self.move_into_locked(store, &mut store.parts.write(), name)
    }

    /// `parts` are those of `store`.
    pub(super) fn move_into_locked(&self, store: &Arc<Locked>, parts: &mut Parts, name: &str) -> Result<()> {
        if parts.find(name).is_some() {
            refuse!(AlreadyExists, "there is a part `{name}` already");
        } else if parts.by_name.len() >= MOST_PARTS {
            refuse!(LimitExceeded, "a world adopts at most {MOST_PARTS} parts");
        }
        let mut own = self.0.own.parts.write();
        if self.membership() == Membership::Alone {
            parts.check_beings(own.part_at(0)).map_err(|cause| cause.within(format_args!("the part `{name}`")))?;
        }
        self.leave_alone(Membership::Adopted)?;
        if let Some(entry) = own.remove(0) {
            let index = parts.insert(Entry { name: name.into(), handle: Some(self.clone()), ..entry });
            self.0.home.get_or_init(|| (Arc::clone(store), index));
        }
        Ok(())
    }

    /// Takes the part back from a locked store that has released it, so that calls in progress can finish.
    pub(super) fn end_with(&self, part: Arc<dyn Part>) {
        let mut own = self.0.own.parts.write();
        own.insert(Entry { name: String::new(), part, handle: None, baseline: None, last_write: 0 });
        self.0.membership.store(Membership::Ended as u8, Ordering::Release);
    }

    /// The store that holds the part and its index there, unless another thread is moving it.
    #[inline]
    fn place(&self) -> (&Locked, usize) {
        match self.0.home.get() {
            Some((store, index)) if self.membership() == Membership::Adopted => (store, *index),
            _ => (&self.0.own, 0),
        }
    }

    #[inline]
    fn lock<'a, G>(&'a self, lock: impl Fn(&'a Locked) -> G) -> (G, &'a Locked, usize) {
        loop {
            let (store, index) = self.place();
            let guard = lock(store);
            if std::ptr::eq(self.place().0, store) {
                return (guard, store, index);
            }
        }
    }

    fn leave_alone(&self, next: Membership) -> Result<()> {
        let alone = Membership::Alone as u8;
        match self.0.membership.compare_exchange(alone, next as u8, Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => Ok(()),
            Err(now) if now == Membership::Ended as u8 => refuse!(WrongState, "this part has been destroyed"),
            Err(_) if next == Membership::Adopted => refuse!(WrongState, "a world has already adopted this part"),
            Err(_) => refuse!(WrongState, "a world has adopted this part, and it ends with that world"),
        }
    }
}

impl Writing<'_> {
    #[inline]
    pub fn part(&self) -> &dyn Part {
        self.parts.part_at(self.index)
    }

    #[inline]
    pub fn part_mut(&mut self) -> &mut dyn Part {
        self.parts.part_mut(self.index)
    }

    /// The name that the part was adopted under.
    pub fn name(&self) -> &str {
        &self.parts.entry(self.index).name
    }

    /// The name under which links in this part refer to `target`.
    pub fn name_for_link(&self, target: &Handle) -> Result<&str> {
        match target.place() {
            (store, _) if !std::ptr::eq(store, self.store) => {
                refuse!(WrongState, "a link stays within one world, so that world must adopt both tables first")
            }
            (_, index) if index == self.index => Ok(""),
            (_, index) => Ok(&self.parts.entry(index).name),
        }
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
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

impl Drop for Poison<'_> {
    #[inline]
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.store(true, Ordering::Relaxed);
        }
    }
}
