//! State machines through the C ABI.
#![expect(unsafe_code, reason = "calls the ABI as a host does")]

mod support;

use std::mem::offset_of;
use std::ptr::{null, null_mut};

use keel::diagnostics::*;
use keel::fsm::*;
use keel::knowledge::*;
use keel::table::*;
use keel::*;
use support::{array, ok, refused, text_of};

const CHANGE: usize = size_of::<KeelStateChange>();
const ALL: usize = usize::MAX;
const NAMED: usize = KEEL_NUL_TERMINATED;

/// States 1 to 4. Transitions: 1 to Hunt, 2 to Rest, 3 to Run and 4 back to Hunt.
const GUARD: &str = r#"{"groupId": "Guards", "defaultState": "Rest", "priorityTier": 2, "transitions": [
    {"targetState": "Hunt", "priority": 5, "conditions": {"all": [{"signal": "Range", "op": "<", "value": 8, "exitValue": 12}]}},
    {"targetState": "Rest", "event": "Whistle"}],
  "states": {"Rest": {}, "Hunt": {"initial": "Walk", "history": true},
    "Walk": {"parent": "Hunt", "transitions": [{"targetState": "Run", "after": 2, "conditions": {"none": [{"signal": "Tired", "op": "!=", "value": 0}]}}]},
    "Run": {"parent": "Hunt", "transitions": [{"targetState": "Hunt", "reenter": true, "after": 50}]}}}"#;
const SIMPLER_GUARD: &str = r#"{"defaultState": "Doze", "states": {"Walk": {}, "Doze": {"transitions": [{"targetState": "Walk", "after": 9}]}}}"#;

#[track_caller]
fn output<T: Default>(call: impl FnOnce(*mut T) -> KeelStatus) -> T {
    let mut value = T::default();
    ok(call(&mut value));
    value
}

/// Being 1 is the machine, and being 2 is none.
fn knowledge_of(group: &str) -> KeelKnowledge {
    let json = format!(r#"{{"Guard": {{"$Brain": {{"StateGroup": {group}}}}}, "Rock": {{"$Thing": {{}}}}}}"#);
    unsafe {
        let (pipeline, name) = (output(|out| keel_pipeline_create(null(), out)), c"a.json".as_ptr());
        ok(keel_pipeline_add_bytes(pipeline, name, NAMED, name, NAMED, json.as_ptr().cast(), json.len()));
        output(|out| keel_pipeline_build(pipeline, 0, out))
    }
}

fn bake(group: &str) -> KeelMachine {
    let knowledge = knowledge_of(group);
    let machine = output(|out| unsafe { keel_machine_create_from_knowledge(knowledge, 1, 0, out) });
    ok(keel_knowledge_destroy(knowledge));
    machine
}

/// A host's entity, with nothing aligned.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, packed)]
struct Entity {
    tired: u8,
    state: u32,
    range: f32,
    timers: [u32; 2],
    history: u32,
    events: u32,
    viable: u32,
}

fn entities(ranges: impl Iterator<Item = f32>) -> Vec<Entity> {
    ranges.map(|range| Entity { range, viable: !0, ..Entity::default() }).collect()
}

fn agents_of(entities: &mut [Entity], signals: &mut [KeelArray; 2]) -> KeelAgents {
    let (first, count, stride) = (entities.as_mut_ptr(), entities.len(), size_of::<Entity>());
    let field = |offset| first.wrapping_byte_add(offset).cast::<u32>();
    *signals = [(KEEL_TYPE_F32, offset_of!(Entity, range)), (KEEL_TYPE_U8, offset_of!(Entity, tired))].map(
        |(element_type, offset)| KeelArray {
            element_type,
            data: field(offset).cast(),
            count,
            stride,
            ..Default::default()
        },
    );
    KeelAgents {
        count: count as u32,
        timer_words: 2,
        history_words: 1,
        event_words: 1,
        viable_words: 1,
        states: field(offset_of!(Entity, state)),
        state_stride: stride,
        signals: signals.as_ptr(),
        signal_count: 2,
        timers: field(offset_of!(Entity, timers)),
        timer_stride: stride,
        history: field(offset_of!(Entity, history)),
        history_stride: stride,
        events: field(offset_of!(Entity, events)),
        event_stride: stride,
        viable: field(offset_of!(Entity, viable)),
        viable_stride: stride,
        ..Default::default()
    }
}

fn moves(changes: &[KeelStateChange]) -> Vec<[u32; 4]> {
    changes.iter().map(|change| [change.agent, change.from_state, change.to_state, change.transition]).collect()
}

fn step(machine: KeelMachine, agents: &KeelAgents, elapsed: u32) -> Vec<KeelStateChange> {
    let mut changes = vec![KeelStateChange::default(); agents.count as usize];
    let count = output(|out| unsafe {
        keel_machine_step(machine, agents, elapsed, changes.as_mut_ptr(), changes.len(), CHANGE, out)
    });
    changes[..count].to_vec()
}

fn ids(call: impl FnOnce(*mut u32, usize, *mut usize) -> KeelStatus) -> Vec<u32> {
    let mut buffer = [0; 16];
    let count = output(|needed| call(buffer.as_mut_ptr(), buffer.len(), needed));
    buffer[..count].to_vec()
}

#[test]
fn a_machine_describes_itself() {
    let machine = bake(GUARD);
    unsafe {
        let info = output(|out| keel_machine_get_info(machine, out));
        assert_eq!(
            [info.state_count, info.signal_count, info.event_count, info.transition_count, info.depth],
            [4, 2, 1, 4, 2]
        );
        assert_eq!(
            [info.timer_words, info.history_words, info.event_words, info.viable_words, info.start_state],
            [1; 5]
        );
        assert_eq!(info.tier_score, 20_000.0);
        assert_eq!(output(|out| keel_machine_find_state(machine, c"WALK".as_ptr(), NAMED, out)), 3);
        assert_eq!(output(|out| keel_machine_find_signal(machine, c"tired".as_ptr(), NAMED, out)), 2);
        assert_eq!(output(|out| keel_machine_find_event(machine, c"whistle".as_ptr(), NAMED, out)), 1);
        let names = [
            keel_machine_get_state_name,
            keel_machine_get_signal_name,
            keel_machine_get_event_name,
            keel_machine_get_text,
        ];
        assert_eq!(
            names.map(|name| text_of(|to, room, needed| name(machine, 1, to, room, needed))),
            ["Rest", "Range", "Whistle", "Guards"]
        );
        assert!(
            text_of(|to, room, needed| keel_machine_get_text(machine, KEEL_MACHINE_TEXT_GRAPH, to, room, needed))
                .contains("s3 --> s4")
        );
        let hunt = output(|out| keel_machine_get_state_info(machine, 2, out));
        assert_eq!([hunt.parent, hunt.initial, hunt.history, hunt.depth], [0, 3, 1, 1]);
        for (change, states, exits) in
            [([4, 1, 2], &[4, 2, 1][..], 2), ([4, 4, 4], &[4, 2, 2, 4], 2), ([0, 3, 0], &[2, 3], 0)]
        {
            let ([from, to, by], mut exit_count) = (change, 9);
            assert_eq!(
                ids(|buffer, room, needed| keel_machine_list_exits_and_entries(
                    machine,
                    from,
                    to,
                    by,
                    buffer,
                    room,
                    needed,
                    &mut exit_count
                )),
                states
            );
            assert_eq!(exit_count, exits);
        }

        refused(
            keel_machine_find_state(machine, c"Wlak".as_ptr(), NAMED, &mut 0),
            KEEL_ERROR_NOT_FOUND,
            "did you mean `Walk`",
        );
        refused(keel_machine_get_state_name(machine, 0, null_mut(), 0, null_mut()), KEEL_ERROR_NOT_FOUND, "no state 0");
        refused(
            keel_machine_get_text(machine, 9, null_mut(), 0, null_mut()),
            KEEL_ERROR_INVALID_ARGUMENT,
            "KEEL_MACHINE_TEXT",
        );
        let route = |from, to, by| {
            keel_machine_list_exits_and_entries(machine, from, to, by, null_mut(), 0, null_mut(), &mut 0)
        };
        refused(route(1, 5, 0), KEEL_ERROR_NOT_FOUND, "no state 5");
        refused(route(1, 3, 5), KEEL_ERROR_NOT_FOUND, "no transition 5");
        refused(route(1, 3, 3), KEEL_ERROR_INVALID_ARGUMENT, "does not lead");
        refused(route(1, 3, 1), KEEL_ERROR_BUFFER_TOO_SMALL, "0 of 3");
        ok(keel_machine_destroy(machine));
        refused(keel_machine_get_info(machine, &mut Default::default()), KEEL_ERROR_STALE_HANDLE, "destroyed");
    }
}

#[test]
fn baking_reports_faults() {
    let knowledge = knowledge_of(r#"{"defaultState": "B", "states": {"A": {"parnt": "A"}}}"#);
    unsafe {
        let found = output(|out| keel_diagnostics_create(out));
        refused(keel_machine_create_from_knowledge(knowledge, 1, found, &mut 0), KEEL_ERROR_BAD_DATA, "a.json:1:");
        assert_eq!(output(|out| keel_diagnostics_get_count(found, out)), 2);
        refused(keel_knowledge_check_machines(knowledge, 0), KEEL_ERROR_BAD_DATA, "first of 2");
        ok(keel_knowledge_check_machines(knowledge_of(GUARD), found));
        refused(
            keel_machine_create_from_knowledge(knowledge, 2, 0, &mut 0),
            KEEL_ERROR_NOT_FOUND,
            "`Rock` is no state machine",
        );
        refused(keel_machine_create_from_knowledge(knowledge, 3, 0, &mut 0), KEEL_ERROR_NOT_FOUND, "no being 3");
        refused(
            keel_machine_create_from_knowledge(found, 1, 0, &mut 0),
            KEEL_ERROR_WRONG_HANDLE_KIND,
            "no knowledge handle",
        );
    }
}

#[test]
fn a_batch_in_unaligned_structs_equals_its_agents_stepped_one_by_one() {
    let (machine, mut signals) = (bake(GUARD), Default::default());
    // Masks of viable states take the batch to the other kernel.
    for masked in [false, true] {
        let mut together = entities((0..2500).map(|_| 0.0));
        let (mut alone, mut taken) = (together.clone(), [0; 5]);
        for round in 0..8u32 {
            for (index, entity) in (0..2500u32).cycle().zip(together.iter_mut().chain(&mut alone)) {
                let dice = (index + round * 7919).wrapping_mul(0x9E37_79B9) >> 16;
                (entity.range, entity.tired) = ((dice % 15) as f32, (dice >> 4 & 1) as u8);
                (entity.events, entity.viable) = (dice >> 5 & 1, dice >> 6 | dice >> 10);
            }
            let mut step = |entities: &mut [Entity]| {
                let agents = agents_of(entities, &mut signals);
                moves(&step(
                    machine,
                    &KeelAgents { viable: if masked { agents.viable } else { null() }, ..agents },
                    1 + round * 5,
                ))
            };
            let each = alone
                .chunks_mut(1)
                .zip(0..)
                .filter_map(|(one, index)| step(one).pop().map(|[_, from, to, by]| [index, from, to, by]));
            let wanted: Vec<_> = each.collect();
            assert!(step(&mut together) == wanted && together == alone);
            wanted.iter().for_each(|change| taken[change[3] as usize] += 1);
        }
        assert!(taken[1..].iter().all(|&count| count > 10), "{taken:?}");
    }
}

#[test]
fn one_value_or_one_mask_may_serve_all_and_changes_are_optional() {
    let (machine, mut states, mut memory) = (bake(GUARD), [0u32; 40], [[0u32; 40]; 2]);
    let (mut range, mut tired, no_hunt) = ([3i64 << 32], [0.0f64], !2u32);
    let signals = [array(KEEL_TYPE_FIXED, &mut range), array(KEEL_TYPE_F64, &mut tired)];
    let [timers, history] = memory.each_mut().map(|words| words.as_mut_ptr());
    let (first, signals) = (states.as_mut_ptr(), signals.as_ptr());
    let agents = KeelAgents {
        count: 40,
        states: first,
        signals,
        signal_count: 2,
        timers,
        timer_words: 1,
        history,
        history_words: 1,
        ..Default::default()
    };
    assert!(step(machine, &KeelAgents { viable_for_all: &no_hunt, viable_words: 1, ..agents }, 1).is_empty());
    assert!(step(machine, &agents, 1).iter().map(|change| change.score).eq([20_005.0; 40]));
    unsafe {
        assert_eq!(output(|count| keel_machine_step(machine, &agents, 2, null_mut(), 0, 0, count)), 40);
        ok(keel_machine_step(machine, &agents, 1, null_mut(), 0, 0, null_mut()));
    }
    assert_eq!(states, [4; 40]);
}

#[test]
fn a_refused_step_changes_nothing() {
    let (machine, mut crowd, mut signals) = (bake(GUARD), entities([1.0; 20].into_iter()), Default::default());
    crowd[19].state = 5;
    let before = crowd.clone();
    let good = agents_of(&mut crowd, &mut signals);
    let [short, untyped] = [KeelArray { count: 19, ..signals[1] }, KeelArray { element_type: 0, ..signals[1] }]
        .map(|last| [signals[0], last]);
    let invalid = KEEL_ERROR_INVALID_ARGUMENT;
    for (agents, status, cause) in [
        (good, KEEL_ERROR_NOT_FOUND, "index 19 is in state 5"),
        (KeelAgents { struct_size: 0, ..good }, KEEL_ERROR_UNSUPPORTED_STRUCT, "size of `agents`"),
        (KeelAgents { states: null_mut(), ..good }, KEEL_ERROR_NULL_POINTER, "states"),
        (KeelAgents { signals: null(), ..good }, KEEL_ERROR_NULL_POINTER, "signals"),
        (KeelAgents { state_stride: 2, ..good }, invalid, "2 bytes apart"),
        (KeelAgents { timer_stride: usize::MAX / 4, ..good }, invalid, "`timers` cannot"),
        (KeelAgents { timer_words: 0, ..good }, invalid, "20 x 1 words of timers"),
        (KeelAgents { history_words: 0, ..good }, invalid, "words of history"),
        (KeelAgents { event_words: 0, ..good }, invalid, "words of events"),
        (KeelAgents { viable_words: 0, ..good }, invalid, "words of viable"),
        (KeelAgents { signal_count: 1, ..good }, invalid, "reads 2 signals"),
        (KeelAgents { signal_count: 5000, ..good }, KEEL_ERROR_LIMIT_EXCEEDED, "4096"),
        (KeelAgents { signals: short.as_ptr(), ..good }, invalid, "`Tired` needs a value"),
        (KeelAgents { signals: untyped.as_ptr(), ..good }, invalid, "KEEL_TYPE"),
    ] {
        refused(unsafe { keel_machine_step(machine, &agents, 1, null_mut(), 0, 0, null_mut()) }, status, cause);
    }
    let (mut changes, mut count, valid) = ([KeelStateChange::default(); 19], 0, KeelAgents { count: 19, ..good });
    unsafe {
        refused(keel_machine_step(machine, null(), 1, null_mut(), 0, 0, null_mut()), KEEL_ERROR_NULL_POINTER, "agents");
        refused(
            keel_machine_step(machine, &valid, 1, null_mut(), 19, CHANGE, &mut count),
            KEEL_ERROR_NULL_POINTER,
            "changes",
        );
        let mut step =
            |room, stride| keel_machine_step(machine, &valid, 1, changes.as_mut_ptr(), room, stride, &mut count);
        refused(step(19, 0), KEEL_ERROR_UNSUPPORTED_STRUCT, "changes");
        refused(step(18, CHANGE), KEEL_ERROR_BUFFER_TOO_SMALL, "may make 19 changes");
    }
    assert!(count == 19 && crowd == before);
}

#[test]
fn an_explanation_gives_each_candidate_with_its_values() {
    let (machine, mut crowd, mut signals) = (bake(GUARD), entities([0.0, 10.0].into_iter()), Default::default());
    (crowd[1].state, crowd[1].events) = (3, 1);
    let (agents, mut reasons) = (agents_of(&mut crowd, &mut signals), [KeelReason::default(); 8]);
    let mut explain = |index, needed| unsafe {
        keel_machine_explain(machine, &agents, index, 3, reasons.as_mut_ptr(), 8, size_of::<KeelReason>(), needed)
    };
    refused(explain(2, null_mut()), KEEL_ERROR_INVALID_ARGUMENT, "no index 2");
    let count = output(|needed| explain(1, needed));
    let lines = reasons[..count].iter().map(|line| {
        (
            [line.kind, line.transition, line.source_state, line.subject, line.outcome, line.rival, line.comparison],
            [line.value, line.operand],
        )
    });
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            ([KEEL_REASON_CANDIDATE, 1, 0, 2, KEEL_VERDICT_HOLDS, 0, 0], [20_005.0, 0.0]),
            ([KEEL_REASON_ALL, 1, 0, 1, 1, 0, KEEL_COMPARE_LESS], [10.0, 12.0]),
            ([KEEL_REASON_CANDIDATE, 2, 0, 1, KEEL_VERDICT_VETOED, 1, 0], [20_000.0, 0.0]),
            ([KEEL_REASON_EVENT, 2, 0, 1, 1, 0, 0], [0.0, 0.0]),
            ([KEEL_REASON_CANDIDATE, 3, 3, 4, KEEL_VERDICT_TAKEN, 0, 0], [20_000.0, 0.0]),
            ([KEEL_REASON_AFTER, 3, 3, 3, 1, 0, 0], [3.0, 2.0]),
            ([KEEL_REASON_NONE, 3, 3, 2, 0, 0, KEEL_COMPARE_NOT_EQUAL], [0.0, 0.0]),
        ]
    );
    let text =
        text_of(|to, room, needed| unsafe { keel_machine_explain_text(machine, &agents, 1, 3, to, room, needed) });
    assert!(text.contains("vetoed by #1"), "{text}");
}

#[test]
fn agents_in_the_callers_arrays_migrate_in_place() {
    let (old, new, mut crowd, mut signals) =
        (bake(GUARD), bake(SIMPLER_GUARD), entities([0.0; 3].into_iter()), Default::default());
    (crowd[0].state, crowd[1].state) = (3, 4);
    let (agents, mut changes) = (agents_of(&mut crowd, &mut signals), [KeelStateChange::default(); 3]);
    let mut migrate = |to, into: &KeelAgents, from, count| unsafe {
        keel_machine_migrate(to, into, from, &agents, changes.as_mut_ptr(), 3, CHANGE, count)
    };
    refused(migrate(old, &agents, new, null_mut()), KEEL_ERROR_NOT_FOUND, "in state 3");
    refused(
        migrate(new, &KeelAgents { count: 2, ..agents }, old, null_mut()),
        KEEL_ERROR_INVALID_ARGUMENT,
        "cannot become 2",
    );
    let count = output(|count| migrate(new, &agents, old, count));
    assert_eq!(moves(&changes[..count]), [[1, 0, 2, 0]]);
    assert!(crowd.iter().map(|entity| entity.state).eq([1, 2, 0]));
}

#[test]
fn a_population_from_creation_through_a_reload_to_its_end() {
    unsafe {
        let machine = bake(GUARD);
        refused(keel_population_create([machine; 2].as_ptr(), 2, &mut 0), KEEL_ERROR_ALREADY_EXISTS, "twice");
        refused(keel_population_create(null(), 0, &mut 0), KEEL_ERROR_INVALID_ARGUMENT, "needs a machine");
        let guards = output(|out| keel_population_create(&machine, 1, out));
        ok(keel_machine_destroy(machine));
        let table = output(|out| keel_population_get_table(guards, out));
        let states = || ids(|to, room, needed| keel_population_get_states(guards, 0, null(), ALL, to, room, needed));
        let changes = || {
            let mut changes = [KeelStateChange::default(); 4];
            let count =
                output(|needed| keel_population_list_changes(guards, 0, changes.as_mut_ptr(), 4, CHANGE, needed));
            moves(&changes[..count])
        };
        assert_eq!(output(|first| keel_population_spawn(guards, 5, first)), 1);
        ok(keel_population_despawn(guards, &1, 1));
        let range = output(|out| keel_table_find_column(table, c"range".as_ptr(), NAMED, out));
        ok(keel_table_write(table, range, [2, 3, 4, 5].as_ptr(), 4, &array(KEEL_TYPE_I32, &mut [1, 20, 1, 1])));
        ok(keel_population_set_viable(guards, 0, 2, &4, 1, 0));
        assert!(
            text_of(|to, room, needed| keel_population_explain_text(guards, 0, 4, 1, to, room, needed))
                .contains("not viable")
        );
        ok(keel_population_step(guards, 1));
        assert_eq!(changes(), [[5, 1, 3, 1], [2, 1, 3, 1]]);
        assert_eq!(ids(|to, room, needed| keel_population_list_agents_in(guards, 0, 2, to, room, needed)), [5, 2]);
        assert_eq!(
            ids(|to, room, needed| keel_population_get_states(guards, 0, [3, 5].as_ptr(), 2, to, room, needed)),
            [1, 3]
        );

        let whistle = output(|out| keel_population_find_event(guards, c"Whistle".as_ptr(), NAMED, out));
        ok(keel_population_set_state(guards, 0, 4, &3, 1));
        ok(keel_population_send_event(guards, whistle, null(), 0));
        ok(keel_population_step(guards, 1));
        assert_eq!(states(), [3, 3, 4, 1], "an empty list is nobody");
        ok(keel_population_send_event(guards, whistle, null(), ALL));
        ok(keel_population_step(guards, 0));
        assert_eq!(changes(), [[3, 4, 1, 2]]);

        refused(keel_population_despawn(guards, &1, 1), KEEL_ERROR_NOT_FOUND, "no agent 1");
        refused(keel_population_send_event(guards, whistle, null(), 1), KEEL_ERROR_NULL_POINTER, "agents");
        refused(
            keel_population_get_states(guards, 0, &9, 1, &mut 0, 1, null_mut()),
            KEEL_ERROR_NOT_FOUND,
            "no agent 9",
        );
        refused(
            keel_population_list_changes(guards, 1, null_mut(), 0, 0, null_mut()),
            KEEL_ERROR_NOT_FOUND,
            "no index 1",
        );
        refused(
            keel_population_explain(guards, 0, 2, 1, null_mut(), 0, 0, null_mut()),
            KEEL_ERROR_BUFFER_TOO_SMALL,
            "0 of 7",
        );
        refused(keel_population_spawn(guards, 1 << 26, null_mut()), KEEL_ERROR_LIMIT_EXCEEDED, "at most");
        refused(keel_table_add_rows(table, 1, null_mut()), KEEL_ERROR_WRONG_STATE, "population");
        refused(
            keel_population_reload(guards, knowledge_of("[]"), 0, null_mut()),
            KEEL_ERROR_BAD_DATA,
            "should be an object",
        );

        assert_eq!(output(|moved| keel_population_reload(guards, knowledge_of(SIMPLER_GUARD), 0, moved)), 2);
        assert_eq!((states(), changes()), (vec![1, 1, 2, 2], vec![[3, 0, 2, 0], [4, 0, 2, 0]]));
        let reloaded = output(|out| keel_machine_create_from_population(guards, 0, out));
        assert_eq!(text_of(|to, room, needed| keel_machine_get_state_name(reloaded, 2, to, room, needed)), "Doze");
        ok(keel_population_despawn(guards, null(), ALL));
        let info = output(|out| keel_population_get_info(guards, out));
        assert_eq!([info.agent_count, info.machine_count], [0, 1]);
        ok(keel_population_step(guards, 1));
        ok(keel_population_destroy(guards));
        refused(keel_table_get_info(table, &mut Default::default()), KEEL_ERROR_STALE_HANDLE, "destroyed");
    }
}

#[test]
fn own_agents_run_to_completion_or_not_at_all() {
    let machine = bake(
        r#"{"runToCompletion": true, "defaultState": "Idle", "states": {
        "Idle": {"transitions": [{"targetState": "Draw", "event": "Press"}]},
        "Draw": {"transitions": [{"targetState": "Idle", "event": "Release"}]}}}"#,
    );
    let (mut state, mut events, mut changes, mut count) = (0, [0; 32], [KeelStateChange::default(); 3], 0);
    let mut step = |sent: [u32; 3], room| {
        events[..3].copy_from_slice(&sent);
        let agents =
            KeelAgents { count: 1, states: &mut state, events: events.as_ptr(), event_words: 32, ..Default::default() };
        (
            unsafe { keel_machine_step(machine, &agents, 1, changes.as_mut_ptr(), room, CHANGE, &mut count) },
            count,
            state,
        )
    };
    assert_eq!(step([1, 7, 0], 3), (KEEL_ERROR_NOT_FOUND, 0, 0));
    assert_eq!(step([1, 2, 1], 2), (KEEL_ERROR_BUFFER_TOO_SMALL, 3, 0));
    assert_eq!(step([1, 2, 1], 3), (KEEL_OK, 3, 2));
    assert_eq!(moves(&changes), [[0, 1, 2, 1], [0, 2, 1, 2], [0, 1, 2, 1]]);
}

#[test]
fn a_states_own_key_is_a_value_of_the_knowledge() {
    let group = GUARD.replace(r#""history": true"#, r#""history": true, "Speed": 3"#);
    let (machine, knowledge) = (bake(&group), knowledge_of(&group));
    let speed = |state| {
        output(|out| unsafe { keel_machine_get_state_value(machine, knowledge, state, c"speed".as_ptr(), NAMED, out) })
    };
    let info: KeelValueInfo = output(|out| unsafe { keel_knowledge_get_value_info(knowledge, speed(3), out) });
    assert_eq!((info.as_int, speed(1)), (3, 0));
}
