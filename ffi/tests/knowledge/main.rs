//! Knowledge through the C ABI.

#![expect(unsafe_code, reason = "the tests call the ABI as a host does")]

mod building;
#[cfg(all(unix, target_arch = "x86_64"))]
mod generated;
mod reading;
#[path = "../support/mod.rs"]
mod support;

use std::ffi::CStr;
use std::ptr::null;

use keel::knowledge::*;
use keel::{KEEL_NUL_TERMINATED as NUL, KeelStatus};

use support::{got, ok};

#[track_caller]
fn listed<T: Default + Clone>(call: impl FnOnce(*mut T, usize, *mut usize) -> KeelStatus) -> Vec<T> {
    let mut items = vec![T::default(); 16];
    let count = got(|needed| call(items.as_mut_ptr(), 16, needed));
    items[..count].to_vec()
}

fn add(pipeline: KeelPipeline, source: &CStr, path: &CStr, bytes: &[u8]) -> KeelStatus {
    unsafe {
        keel_pipeline_add_bytes(pipeline, source.as_ptr(), NUL, path.as_ptr(), NUL, bytes.as_ptr().cast(), bytes.len())
    }
}

/// Builds from one JSON text for each of the sources `base`, `one` and `two`.
#[track_caller]
fn build(sources: &[&str]) -> KeelKnowledge {
    let pipeline = got(|out| unsafe { keel_pipeline_create(null(), out) });
    for (name, json) in [c"base", c"one", c"two"].into_iter().zip(sources) {
        ok(add(pipeline, name, c"a.json", json.as_bytes()));
    }
    let knowledge = got(|out| unsafe { keel_pipeline_build(pipeline, 0, out) });
    ok(keel_pipeline_destroy(pipeline));
    knowledge
}

fn field(knowledge: KeelKnowledge, path: &CStr) -> u32 {
    got(|out| unsafe { keel_knowledge_find_field(knowledge, 0, path.as_ptr(), NUL, out) })
}

fn value(knowledge: KeelKnowledge, path: &CStr) -> u32 {
    got(|out| unsafe { keel_knowledge_find_value(knowledge, 0, path.as_ptr(), NUL, out) })
}

fn json(knowledge: KeelKnowledge, path: &CStr) -> String {
    let value = value(knowledge, path);
    support::text_of(|b, c, n| unsafe {
        keel_knowledge_get_value_text(knowledge, value, KEEL_VALUE_TEXT_JSON, b, c, n)
    })
}
