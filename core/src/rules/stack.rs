//! Room for recursion. Rules are checked and interpreted recursively, and the deepest that the limits allow need
//! about 2 MB of stack, while an engine's worker thread may have 512 KB. So deep work moves to a thread of its own.

use std::cell::RefCell;
use std::sync::mpsc;
use std::thread;

/// Work of up to this many levels stays on the caller's stack. A level takes at most about 5 KB in a release build.
const SHALLOW: u32 = 72;
/// It is address space, of which only the part in use takes memory.
const LARGE_STACK: usize = 16 << 20;

type Job = Box<dyn FnOnce() + Send>;

thread_local! {
    /// On a thread with a large stack: where to send work for the thread that waits for it.
    static CALLER: RefCell<Option<mpsc::Sender<Job>>> = const { RefCell::new(None) };
}

pub fn is_deep(levels: u32) -> bool {
    levels > SHALLOW
}

/// Runs work that recurses so many levels deep.
#[inline]
pub fn with_stack<R: Send>(levels: u32, work: impl FnOnce() -> R + Send) -> R {
    if !is_deep(levels) {
        return work();
    }
    let (mut work, mut result) = (Some(work), None);
    on_large_stack(&mut || result = work.take().map(|work| work()));
    result.expect("the work has run")
}

#[cold]
fn on_large_stack(work: &mut (dyn FnMut() + Send)) {
    let (sender, jobs) = mpsc::channel::<Job>();
    let outcome = thread::scope(|scope| {
        let builder = thread::Builder::new().name("keel rules".into()).stack_size(LARGE_STACK);
        let helper = builder.spawn_scoped(scope, || {
            CALLER.set(Some(sender));
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(&mut *work));
            CALLER.set(None);
            outcome
        });
        jobs.into_iter().for_each(|job| job());
        helper.map(|helper| helper.join().flatten())
    });
    match outcome {
        Ok(Ok(())) => {}
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        // A system that gives no thread leaves only the caller's stack.
        Err(_) => work(),
    }
}

/// Calls a host's function on the thread that called Keel, since an engine may allow no other.
pub fn call_host(function: fn(&str) -> String, text: &str) -> String {
    let Some(caller) = CALLER.with_borrow(Clone::clone) else { return function(text) };
    let ((sender, answer), text) = (mpsc::channel(), text.to_owned());
    _ = caller.send(Box::new(move || _ = sender.send(function(&text))));
    answer.recv().unwrap_or_default()
}
