//! Lets the runtime's procedures be written from top to bottom, although the host pulls their steps one by one.
//!
//! A procedure is an `async fn`, and each `.await` is a place where the host may run a step. There is no executor,
//! thread or waker: [`Coroutine::resume`] polls once. The host and the procedure both need the runtime's [`State`],
//! so they take turns at owning it.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::task::{self, Poll, Waker};

use super::pass::main_loop;
use super::state::State;

thread_local! {
    /// Passes the state between the host and a procedure. A destructor would keep the library from unloading.
    static IN_TRANSIT: Cell<Option<ManuallyDrop<Box<State>>>> = const { Cell::new(None) };
}

/// The runtime's state. The host and the main loop each have one, and only the one that is running holds it.
pub(super) struct Context(Option<Box<State>>);

impl Context {
    pub fn new() -> Self {
        Self(Some(Box::default()))
    }

    /// Returns from [`Coroutine::resume`], and goes on when that is next called.
    pub fn suspend(&mut self) -> impl Future<Output = ()> {
        std::future::poll_fn(|_| {
            if self.0.is_some() {
                self.send();
                Poll::Pending
            } else {
                self.receive();
                Poll::Ready(())
            }
        })
    }

    fn send(&mut self) {
        IN_TRANSIT.set(self.0.take().map(ManuallyDrop::new));
    }

    fn receive(&mut self) {
        self.0 = IN_TRANSIT.take().map(ManuallyDrop::into_inner);
    }
}

impl Deref for Context {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        self.0.as_ref().expect("only the side whose turn it is runs")
    }
}

impl DerefMut for Context {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        self.0.as_mut().expect("only the side whose turn it is runs")
    }
}

/// The main loop, which never returns. It is allocated once, with room for every procedure that it calls.
pub(super) struct Coroutine(Pin<Box<dyn Future<Output = ()> + Send>>);

impl Coroutine {
    pub fn new() -> Self {
        Self(Box::pin(async {
            let mut cx = Context(None);
            cx.receive();
            let turn = AtEnd(&mut cx, Context::send);
            main_loop(turn.0).await;
        }))
    }

    /// Runs the main loop until it next suspends.
    #[inline]
    pub fn resume(&mut self, cx: &mut Context) {
        cx.send();
        let _turn = AtEnd(cx, Context::receive);
        _ = self.0.as_mut().poll(&mut task::Context::from_waker(Waker::noop()));
    }
}

/// Hands the state over when it is dropped, so that the host gets it back even after a panic.
struct AtEnd<'a>(&'a mut Context, fn(&mut Context));

impl Drop for AtEnd<'_> {
    #[inline]
    fn drop(&mut self) {
        (self.1)(self.0);
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::runtime::requests::Work;
    use crate::runtime::{WorldId, WorldOptions};

    #[test]
    fn the_host_keeps_its_state_when_a_procedure_panics() {
        let (mut cx, mut coroutine) = (Context::new(), Coroutine::new());
        let world = cx.worlds.create(WorldOptions::default()).unwrap();
        // No call of the host's can queue a join outside a world.
        cx.requests.push(WorldId::NONE, Work::Join(1));
        for _ in 0..2 {
            assert!(catch_unwind(AssertUnwindSafe(|| coroutine.resume(&mut cx))).is_err());
            assert!(cx.worlds.find(world).is_some());
        }
    }
}
