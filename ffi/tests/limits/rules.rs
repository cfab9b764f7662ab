//! What a host may give the rules.

use keel::{knowledge::*, rules::*, runtime::*};

use super::*;

fn world() -> KeelWorld {
    let (pipeline, rules) = (got(|out| unsafe { keel_pipeline_create(null(), out) }), "global { gold: int }");
    let (source, file) = (c"base".as_ptr(), c"a.rules".as_ptr());
    ok(unsafe { keel_pipeline_add_bytes(pipeline, source, NUL, file, NUL, rules.as_ptr().cast(), rules.len()) });
    let knowledge = got(|out| unsafe { keel_pipeline_build(pipeline, 0, out) });
    let (runtime, options) =
        (got(|out| unsafe { keel_runtime_create(out) }), KeelWorldOptions { knowledge, ..Default::default() });
    ok(keel_runtime_start(runtime));
    got(|out| unsafe { keel_world_create(runtime, c"W".as_ptr(), NUL, &options, null(), out) })
}

fn query(world: KeelWorld, formula: &str, arguments: &[KeelArgument]) -> KeelStatus {
    let (text, stride, mut out) = (formula.as_ptr().cast(), size_of::<KeelArgument>(), KeelRuleValue::default());
    unsafe {
        keel_world_query(
            world,
            text,
            formula.len(),
            arguments.as_ptr(),
            arguments.len(),
            stride,
            &mut out,
            1,
            null_mut(),
        )
    }
}

#[test]
fn bytes_in_a_formula() {
    let world = world();
    bounded(65_536, 1 << 26, |size| "1".to_owned() + &" ".repeat(size - 1), |formula| query(world, formula, &[]));
}

#[test]
fn lists_in_lists_of_an_argument() {
    let (world, head) = (world(), |kind, count| KeelRuleValue { kind, count, number: 0 });
    let nested = |depth| [vec![head(KEEL_RULE_LIST, 1); depth], vec![head(KEEL_RULE_INT, 0)]].concat();
    bounded(16, 1 << 20, nested, |heads| {
        let (value, value_size) = (heads.as_ptr().cast(), size_of_val(&heads[..]));
        let argument = KeelArgument { name: c"a".as_ptr(), name_length: NUL, value, value_size, ..Default::default() };
        query(world, "size(a)", &[argument])
    });
}

#[test]
fn writes_in_the_history_of_a_cell() {
    let (world, statements) = (world(), c"for n in range(0, 1001) { gold += 1 }");
    ok(keel_world_keep_history(world, 1));
    ok(unsafe { keel_world_execute(world, statements.as_ptr(), NUL, null(), 0, 0) });
    let mut heads = vec![KeelRuleValue::default(); 1 << 17];
    let (out, room) = (heads.as_mut_ptr(), heads.len());
    ok(unsafe { keel_world_explain_cell(world, c"gold".as_ptr(), NUL, null(), 0, 0, out, room, null_mut()) });
    assert_eq!(heads.iter().find(|head| head.kind == KEEL_RULE_LIST).map(|writes| writes.count), Some(1000));
}

#[test]
fn rows_in_a_page() {
    let (world, table, none) = (world(), c"global".as_ptr(), c"".as_ptr());
    bounded(
        10_000,
        1 << 31,
        |count| count as u32,
        |&count| {
            let mut heads = [KeelRuleValue::default(); 64];
            let (out, room) = (heads.as_mut_ptr(), heads.len());
            unsafe { keel_world_read_page(world, table, NUL, none, NUL, none, NUL, 0, count, out, room, null_mut()) }
        },
    );
}
