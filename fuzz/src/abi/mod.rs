//! Sequences of calls of the C ABI.
//!
//! A sequence runs twice, the second time without the calls that were refused. As those change nothing, every other
//! call must give the same outputs, and every world the same save.

#![expect(unsafe_code, unsafe_op_in_unsafe_fn, reason = "this calls the ABI as a host does")]

mod arguments;
mod choices;
mod exports;
mod header;
mod host;
mod memory;
mod rules;
mod stage;

use std::cell::RefCell;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use exports::EXPORTS;
use header::{Header, Record};
use host::{Answer, Holdings, Host};

use crate::{Dice, Outcome, Target};

static HEADER: LazyLock<Header> = LazyLock::new(Header::read);
static IS_TRACED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("KEEL_FUZZ_TRACE").is_some());
static WAS_ACCEPTED: [AtomicBool; EXPORTS.len()] = [const { AtomicBool::new(false) }; EXPORTS.len()];

const CALL_BYTES: usize = 48;
const MOST_CALLS: usize = 160;

/// Calls of every export. It changes the process's working folder while it runs.
pub const ABI: Target = Target { seeds, mutate, run };

/// The exports that no sequence in this process has called with success.
pub fn exports_never_accepted() -> Vec<&'static str> {
    let exports = HEADER.functions.iter().zip(&WAS_ACCEPTED);
    exports.filter(|(_, was)| !was.load(Relaxed)).map(|(function, _)| &*function.name).collect()
}

fn tally(export: usize, status: keel::KeelStatus) {
    WAS_ACCEPTED[export].fetch_or(status == keel::KEEL_OK, Relaxed);
}

/// Two bytes that choose an export, and the choices for its arguments.
#[derive(Clone, Copy)]
struct Call([u8; CALL_BYTES]);

impl Call {
    fn of(export: usize, dice: &mut Dice) -> Self {
        let mut bytes = [0; CALL_BYTES].map(|_| dice.below(256) as u8);
        bytes[..2].copy_from_slice(&(export as u16).to_le_bytes());
        Self(bytes)
    }

    fn any(dice: &mut Dice) -> Self {
        Self::of(dice.below(EXPORTS.len()), dice)
    }

    fn export(&self) -> usize {
        usize::from(u16::from_le_bytes([self.0[0], self.0[1]])) % EXPORTS.len()
    }

    fn function(&self) -> &'static Record {
        &HEADER.functions[self.export()]
    }

    fn choices(&self) -> &[u8] {
        &self.0[2..]
    }
}

fn split(input: &[u8]) -> Vec<Call> {
    input.as_chunks().0.iter().take(MOST_CALLS).copied().map(Call).collect()
}

fn join(calls: &[Call]) -> Vec<u8> {
    calls.iter().flat_map(|call| call.0).collect()
}

/// An export that the header declares near another, and so works on the same part. Few destroy it, and a runtime is
/// pulled more often than not.
fn near(export: usize, dice: &mut Dice) -> Call {
    let named = |name: &str| HEADER.functions.iter().position(|function| function.name == name).expect("an export");
    let near = Call::of((export + EXPORTS.len() + dice.below(21) - 10) % EXPORTS.len(), dice);
    match near.function().fields.first().map(|field| &*field.kind) {
        _ if near.function().name.ends_with("_destroy") && !dice.one_in(4) => self::near(export, dice),
        Some("KeelRuntime" | "KeelWorld") if dice.one_in(2) => Call::of(named("keel_runtime_next"), dice),
        Some("KeelRuntime" | "KeelWorld") if dice.one_in(8) => Call::of(named("keel_world_begin_ticks"), dice),
        Some("KeelGenerators") if dice.one_in(4) => Call::of(named("keel_generators_next"), dice),
        _ => near,
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let seed = |export| {
        let mut dice = Dice::new(export as u64);
        join(&(0..100).map(|_| near(export, &mut dice)).collect::<Vec<_>>())
    };
    (0..EXPORTS.len()).step_by(3).map(seed).collect()
}

fn mutate(input: &mut Vec<u8>, dice: &mut Dice) {
    let mut calls = split(input);
    let index = dice.below(calls.len());
    match (dice.below(10), calls.get(index).copied()) {
        (0, _) | (_, None) => calls.insert(index, Call::any(dice)),
        (1, _) => _ = calls.drain(index..calls.len().min(index + 1 + dice.below(4))),
        (2, Some(call)) => calls.insert(dice.below(calls.len()), call),
        (3..6, Some(call)) => (0..=dice.below(8)).for_each(|_| calls.insert(index + 1, near(call.export(), dice))),
        (6, Some(call)) => calls[index] = Call::of(call.export(), dice),
        _ => {
            let reach = 1 + dice.below(CALL_BYTES - 2);
            calls[index].0[2 + dice.below(reach)] = dice.below(256) as u8;
        }
    }
    *input = join(&calls);
}

fn run(input: &[u8]) -> Outcome {
    let mut calls = split(input);
    let (answers, saves) = play(&calls);
    let mut refused = answers.iter().map(|&answer| answer == Answer::Refused);
    calls.retain(|_| refused.next() == Some(false));
    let (again, saves_again) = play(&calls);
    let kept = answers.iter().filter(|&&answer| answer != Answer::Refused);
    for (index, (first, second)) in kept.zip(&again).enumerate() {
        let name = &calls[index].function().name;
        assert!(first == second, "without the refused calls, {name} (call {index} of the rest) answers otherwise");
    }
    assert!(saves == saves_again, "a refused call changed what is saved");
    if calls.is_empty() { Outcome::Refused } else { Outcome::Used }
}

/// Plays on a new stage, in a new folder that relative paths lead into.
fn play(calls: &[Call]) -> (Vec<Answer>, Vec<u64>) {
    let (before, folder) = (std::env::current_dir().unwrap(), tempfile::tempdir().unwrap());
    std::env::set_current_dir(&folder).unwrap();
    // SAFETY: the stage keeps the contract of the ABI.
    let host = Host(RefCell::new(unsafe { Holdings::staged() }));
    for (name, bytes) in stage::FILES.iter().chain([&("game.sav", host.0.borrow().last_file.clone())]) {
        std::fs::create_dir_all(Path::new(name).parent().unwrap()).unwrap();
        std::fs::write(name, bytes).unwrap();
    }
    if *IS_TRACED {
        eprintln!("{} calls:", calls.len());
    }
    let answers = calls.iter().map(|call| host.call(call)).collect();
    // SAFETY: as above.
    let saves = unsafe { host.0.into_inner().finish() };
    std::env::set_current_dir(before).unwrap();
    (answers, saves)
}
