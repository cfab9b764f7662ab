//! Reads through the shared library, as a host makes them.

#![expect(unsafe_code, reason = "the calls follow the contract in keel.h")]

use std::ffi::c_char;
use std::hint::black_box;
use std::sync::Barrier;

use keel::{KEEL_OK, KEEL_TYPE_I64, KeelArray};
use keel_bench::{Report, best_of, load_library, race, seconds};
use keel_core::base::Random;

const CALLS: usize = 1 << 20;

type Open = unsafe extern "C" fn(*const u8, usize, *mut u64) -> i32;
type FindField = unsafe extern "C" fn(u64, u32, *const c_char, usize, *mut u32) -> i32;
type GetInt = unsafe extern "C" fn(u64, u32, u32, *mut i64) -> i32;
type ReadColumn = unsafe extern "C" fn(u64, u32, u32, *const KeelArray, *const KeelArray, *mut usize) -> i32;

pub fn measure(report: &mut Report, baked: &[u8], beings: u32) {
    let library = load_library();
    let (empty, open, find_field, get_int, read_column) = unsafe {
        (
            *library.get::<extern "C" fn() -> u32>("keel_version").unwrap(),
            *library.get::<Open>("keel_knowledge_open_bytes").unwrap(),
            *library.get::<FindField>("keel_knowledge_find_field").unwrap(),
            *library.get::<GetInt>("keel_knowledge_get_int").unwrap(),
            *library.get::<ReadColumn>("keel_knowledge_read_column").unwrap(),
        )
    };
    let (mut knowledge, mut field) = (0, 0);
    assert_eq!(unsafe { open(baked.as_ptr(), baked.len(), &mut knowledge) }, KEEL_OK);
    assert_eq!(unsafe { find_field(knowledge, 0, c"Health.Max".as_ptr(), 10, &mut field) }, KEEL_OK);

    let mut random = Random::new(2);
    let mut draw = |count: usize| (0..count).map(|_| 1 + random.below(beings.into()) as u32).collect::<Vec<_>>();
    let in_use: Vec<u32> = draw(1000).into_iter().cycle().take(CALLS).collect();
    let in_order: Vec<u32> = (1..=beings).cycle().take(CALLS).collect();
    let at_random = draw(CALLS);
    let read = |ids: &[u32]| {
        let (mut value, mut sum, mut statuses) = (0, 0, 0);
        for &being in ids {
            statuses |= unsafe { get_int(knowledge, being, field, &mut value) };
            sum += value;
        }
        assert!(statuses == KEEL_OK && black_box(sum) > 0);
    };
    let mut call_empty = || _ = black_box((0..CALLS).fold(0, |sum: u32, _| sum.wrapping_add(empty())));
    let [empty, hot, ordered, scattered] =
        race(15, [&mut call_empty, &mut || read(&in_use), &mut || read(&in_order), &mut || read(&at_random)]);
    let start = Barrier::new(2);
    let timed = || {
        start.wait();
        seconds(|| read(&in_use))
    };
    let both = || {
        std::thread::scope(|scope| {
            let other = scope.spawn(timed);
            timed().max(other.join().unwrap())
        })
    };
    let together = (0..25).map(|_| both()).fold(f64::INFINITY, f64::min);

    report.time("an empty exported call", empty / CALLS as f64);
    for (what, time) in [
        ("1,000 beings in use", hot),
        ("the same on two threads at once", together),
        ("all beings in order", ordered),
        ("all beings at random", scattered),
    ] {
        report.time(&format!("read by id, {what}"), time / CALLS as f64);
        report.at_most("  times the empty call", time / empty, 10.0);
    }

    let mut column = vec![0i64; beings as usize];
    let array = KeelArray {
        element_type: KEEL_TYPE_I64,
        data: column.as_mut_ptr().cast(),
        count: column.len(),
        ..Default::default()
    };
    let whole = || assert_eq!(unsafe { read_column(knowledge, 0, field, &array, std::ptr::null(), &mut 0) }, KEEL_OK);
    report.time("a whole column in one call, for each being", best_of(20, whole) / f64::from(beings));
}
