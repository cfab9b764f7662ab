//! Makes calls, checks each, and keeps what they give.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use keel::path::{KEEL_PRICE_ALLOW, KeelPathStep};
use keel::runtime::{KEEL_STEP_RECORDED, KEEL_STEP_SAVED};
use keel::*;
use keel_core::base::hash::hash_bytes;

use super::arguments::Arguments;
use super::choices::Choices;
use super::exports::EXPORTS;
use super::header::Record;
use super::memory::{Block, put};
use super::{Call, HEADER, stage};

/// Calls that report timings, refusals or caches. Their outputs may differ after a refused call.
const UNSETTLED_CALLS: [&str; 6] = [
    "keel_world_get_rule_profile",
    "keel_last_error",
    "keel_diagnostics_get",
    "keel_path_get_statistics",
    "keel_table_list_changes",
    "keel_grid_list_changes",
];
const UNSETTLED_FIELDS: [&str; 3] = ["explored", "cached", "part"];

/// The handles and files that earlier calls returned, to pass to later ones.
#[derive(Default)]
pub struct Holdings {
    /// Each with its type. Destroyed ones stay.
    pub handles: Vec<(&'static str, u64)>,
    /// The latest save or replay.
    pub last_file: Vec<u8>,
    /// The knowledge that has rules, and its world.
    pub with_rules: [u64; 2],
}

/// How a call went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// With a hash of its outputs.
    Accepted(u64),
    Refused,
    /// Its outputs cannot be compared, or it was refused and may have changed something all the same.
    Unsettled,
}

pub struct Host(pub RefCell<Holdings>);

/// What the cost callback is given: it makes one call of its own, and then prices steps.
struct Pricer<'a> {
    host: &'a Host,
    nested: Cell<Option<Call>>,
    cost: i64,
    verdict: u32,
}

pub unsafe extern "C" fn price(user: *mut c_void, step: *const KeelPathStep, cost: *mut i64) -> u32 {
    let pricer = &*user.cast::<Pricer<'_>>();
    if let Some(call) = pricer.nested.take() {
        pricer.host.call(&call);
    }
    *cost = (*cost).saturating_add(pricer.cost);
    if (*step).to == 3 { pricer.verdict } else { KEEL_PRICE_ALLOW }
}

impl Host {
    pub fn call(&self, call: &Call) -> Answer {
        let (function, holdings) = (call.function(), self.0.borrow());
        let mut arguments = Arguments { choices: Choices::new(call.choices()), holdings: &holdings, blocks: vec![] };
        let mut words = arguments.fill(function);
        let Arguments { mut choices, blocks, .. } = arguments;
        let pricer = function.position("user").map(|at| {
            let nested = (choices.below(4) != 0).then(|| Call::any(&mut choices.dice()));
            let nested = Cell::new(nested.filter(|nested| nested.function().position("user").is_none()));
            (
                at,
                Pricer {
                    host: self,
                    nested,
                    cost: choices.element("KeelFixed") as i64,
                    verdict: choices.below(5) as u32,
                },
            )
        });
        drop(holdings);
        if let Some((at, pricer)) = &pricer {
            words[*at] = std::ptr::from_ref(pricer) as u64;
        }
        if *super::IS_TRACED {
            eprintln!("{}", describe(function, &words, &blocks));
        }
        // SAFETY: `Arguments` keeps the contract of the ABI.
        let result = unsafe { EXPORTS[call.export()](&words) };
        let status = if function.returns_status { result as KeelStatus } else { KEEL_OK };
        if let Some(fault) = fault(function, status, &blocks) {
            panic!("{} {fault}; last error: {}", describe(function, &words, &blocks), stage::last_error());
        }
        if *super::IS_TRACED && status != KEEL_OK {
            eprintln!("    status {status}: {}", stage::last_error());
        }
        super::tally(call.export(), status);
        match status {
            _ if UNSETTLED_CALLS.iter().any(|name| function.name.starts_with(name)) => Answer::Unsettled,
            KEEL_OK => Answer::Accepted(result ^ self.take_outputs(&words, &blocks)),
            // A generator's failure ends its pass.
            _ if pricer.is_some() || function.name == "keel_generators_next" => Answer::Unsettled,
            _ => Answer::Refused,
        }
    }

    /// Keeps new handles and files, and hashes the rest.
    fn take_outputs(&self, words: &[u64], blocks: &[Block]) -> u64 {
        let (mut holdings, mut outputs) = (self.0.borrow_mut(), Vec::new());
        for block in blocks.iter().filter(|block| !block.field.is_const && block.field.name != "part") {
            if block.layout.is_none() && !HEADER.is_handle(&block.field.kind) {
                put(&mut outputs, hash_bytes(block.bytes()), 8);
                continue;
            }
            for (field, value) in block.values() {
                if !HEADER.is_handle(&field.kind) {
                    put(&mut outputs, if UNSETTLED_FIELDS.contains(&&*field.name) { 0 } else { value }, 8);
                } else if value != 0 && holdings.handles.iter().all(|held| held.1 != value) {
                    holdings.handles.push((&field.kind, value));
                }
                let is_file = [KEEL_STEP_SAVED, KEEL_STEP_RECORDED].contains(&(value as u32));
                if block.field.kind == "KeelStep" && field.name == "kind" && is_file {
                    holdings.last_file = stage::step_bytes(words[0]);
                }
            }
        }
        hash_bytes(&outputs)
    }
}

fn fault(function: &Record, status: KeelStatus, blocks: &[Block]) -> Option<String> {
    if matches!(status, KEEL_ERROR_PANIC | KEEL_ERROR_POISONED) {
        return Some("panicked".into());
    } else if status != KEEL_OK && function.name != "keel_last_error" && stage::last_error().is_empty() {
        return Some("was refused without a cause".into());
    }
    let may_write = matches!(status, KEEL_OK | KEEL_ERROR_BUFFER_TOO_SMALL);
    blocks.iter().find_map(|block| match &block.field.name {
        name if !block.is_fenced() => Some(format!("wrote outside `{name}`")),
        name if block.field.is_const && block.has_changed() => Some(format!("wrote to the input `{name}`")),
        name if !may_write && name != "needed" && block.has_changed() => Some(format!("was refused, yet set `{name}`")),
        _ => None,
    })
}

fn describe(function: &Record, words: &[u64], blocks: &[Block]) -> String {
    let numbers = function.fields.iter().zip(words).filter(|(field, word)| !field.is_pointer || **word == 0);
    let numbers = numbers.map(|(field, word)| format!("{} {}", field.name, *word as i64));
    let inputs = blocks.iter().filter(|block| block.field.is_const).map(|block| {
        let start = &block.bytes()[..block.bytes().len().min(48)];
        match block.layout {
            Some(_) => {
                let set = block.values().into_iter().filter(|(field, value)| *value != 0 && !field.is_pointer);
                let set: Vec<_> = set.map(|(field, value)| format!("{} {}", field.name, value as i64)).collect();
                format!("{} {{{}}}", block.field.name, set.join(", "))
            }
            None => format!("{} \"{}\"", block.field.name, start.escape_ascii()),
        }
    });
    format!("{}({})", function.name, numbers.chain(inputs).collect::<Vec<_>>().join(", "))
}
