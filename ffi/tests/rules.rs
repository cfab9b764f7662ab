//! The rules through the C ABI, and through a generated header.

#![expect(unsafe_code, reason = "this calls the ABI as a host does")]

mod support;

use std::ffi::CStr;
use std::process::Command;
use std::ptr::{null, null_mut};

use keel::authoring::{KEEL_LANGUAGE_C, keel_knowledge_generate_code};
use keel::{knowledge::*, rules::*, runtime::*, *};
use keel_core::rules::Value;
use support::{array, got, ok, refused, text_of};

const NUL: usize = KEEL_NUL_TERMINATED;
const STRIDE: usize = size_of::<KeelArgument>();
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn knowledge(sources: &[&str]) -> KeelKnowledge {
    let pipeline = got(|out| unsafe { keel_pipeline_create(null(), out) });
    for path in sources.iter().map(|source| format!("{ROOT}/{source}")) {
        ok(unsafe { keel_pipeline_add_path(pipeline, path.as_ptr().cast(), path.len()) });
    }
    got(|out| unsafe { keel_pipeline_build(pipeline, 0, out) })
}

struct Game(KeelRuntime, KeelWorld);

impl Game {
    fn with(options: KeelWorldOptions) -> Self {
        let runtime = got(|out| unsafe { keel_runtime_create(out) });
        ok(keel_runtime_start(runtime));
        let game =
            Self(runtime, got(|out| unsafe { keel_world_create(runtime, c"W".as_ptr(), 1, &options, null(), out) }));
        game.pull();
        game
    }

    fn new() -> Self {
        Self::with(KeelWorldOptions { knowledge: knowledge(&["examples/towns"]), ..Default::default() })
    }

    /// Gives the id and the line of each `KEEL_STEP_LOG`.
    fn pull(&self) -> Vec<(u32, String)> {
        let steps = std::iter::repeat_with(|| got(|step| unsafe { keel_runtime_next(self.0, step) }));
        let line = |step: KeelStep| {
            let mut bytes = vec![0u8; step.size as usize];
            ok(unsafe { keel_step_read(self.0, bytes.as_mut_ptr().cast(), bytes.len(), null_mut()) });
            (step.id, String::from_utf8(bytes).unwrap())
        };
        steps
            .take_while(|step| step.kind != KEEL_STEP_NONE)
            .filter(|step| step.kind == KEEL_STEP_LOG)
            .map(line)
            .collect()
    }

    fn ask(&self, formula: &CStr, arguments: &[KeelArgument]) -> Result<Value, KeelStatus> {
        let (given, count) = (arguments.as_ptr(), arguments.len());
        value_of(|out, room, needed| unsafe {
            keel_world_query(self.1, formula.as_ptr(), NUL, given, count, STRIDE, out, room, needed)
        })
    }

    fn execute(&self, statements: &CStr) {
        ok(unsafe { keel_world_execute(self.1, statements.as_ptr(), NUL, null(), 0, 0) });
    }
}

/// Asks a call for its size, and then for its value.
fn value_of(call: impl Fn(*mut KeelRuleValue, usize, *mut usize) -> KeelStatus) -> Result<Value, KeelStatus> {
    let mut needed = 0;
    match call(null_mut(), 0, &mut needed) {
        KEEL_ERROR_BUFFER_TOO_SMALL => {}
        status => return Err(status),
    }
    let mut heads = vec![[0u64; 2]; needed];
    ok(call(heads.as_mut_ptr().cast(), needed, null_mut()));
    Ok(Value::read(bytemuck::cast_slice(&heads)).unwrap())
}

fn argument(kind: u32, number: i64) -> KeelArgument {
    KeelArgument { kind, number, name: c"a".as_ptr(), name_length: NUL, ..Default::default() }
}

#[test]
fn every_kind_of_value_comes_back_as_it_went_in() {
    let (game, half) = (Game::new(), Value::Fixed(keel_core::base::Fixed::from_bits(1 << 31)));
    let kinds = [
        (KEEL_RULE_INT, i64::MIN, Value::Int(i64::MIN)),
        (KEEL_RULE_FIXED, 1 << 31, half),
        (KEEL_RULE_BOOL, 7, Value::Bool(true)),
        (KEEL_RULE_DATE, 48, Value::Date(48)),
        (KEEL_RULE_BEING, 1, Value::Being(keel_core::base::BeingId(1))),
    ];
    for (kind, number, value) in kinds {
        assert_eq!(game.ask(c"a", &[argument(kind, number)]), Ok(value));
    }
    for text in (0..40).map(|length| "é".repeat(length / 2) + &"x".repeat(length % 2)) {
        let given = KeelArgument { text: text.as_ptr().cast(), text_length: text.len(), ..argument(KEEL_RULE_TEXT, 0) };
        assert_eq!(game.ask(c"a", &[given]), Ok(text.into()));
    }
    let (list, mut bytes) = (Value::List(vec!["one".into(), "".into()]), Vec::new());
    list.write(&mut bytes);
    let given = KeelArgument { value: bytes.as_ptr().cast(), value_size: bytes.len(), ..argument(0, 0) };
    assert_eq!(game.ask(c"a", &[given]), Ok(list));
}

#[test]
fn bad_formulas_and_arguments_are_refused_with_their_cause() {
    let (game, short) = (Game::new(), [8u32, 2, 0, 0]);
    let cut = KeelArgument { value: short.as_ptr().cast(), value_size: 16, ..argument(0, 0) };
    for (formula, given, status, cause) in [
        (c"towns[a].peeple", argument(KEEL_RULE_INT, 1), KEEL_ERROR_BAD_DATA, "did you mean `people`"),
        (c"random(1, a)", argument(KEEL_RULE_INT, 6), KEEL_ERROR_BAD_DATA, "query"),
        (c"a", argument(10, 0), KEEL_ERROR_INVALID_ARGUMENT, "10 is no type"),
        (c"a", argument(KEEL_RULE_ROW, -1), KEEL_ERROR_INVALID_ARGUMENT, "-1 is no id"),
        (c"a", argument(KEEL_RULE_LIST, 0), KEEL_ERROR_INVALID_ARGUMENT, "`value`"),
        (c"a", KeelArgument::default(), KEEL_ERROR_INVALID_ARGUMENT, "has no name"),
        (c"a", cut, KEEL_ERROR_INVALID_ARGUMENT, "cut short"),
    ] {
        refused(game.ask(formula, &[given]).unwrap_err(), status, cause);
    }
    let plain = Game::with(KeelWorldOptions::default());
    assert_eq!([&game, &plain].map(|game| got(|out| unsafe { keel_world_has_rules(game.1, out) })), [1, 0]);
    refused(plain.ask(c"1", &[]).unwrap_err(), KEEL_ERROR_WRONG_STATE, "has no rules");
}

#[test]
fn statements_run_once_however_often_their_result_is_asked_for() {
    let game = Game::new();
    game.execute(c"plagues += 1; return [plagues, 5]");
    let result = value_of(|out, room, needed| unsafe { keel_last_result(out, room, needed) });
    assert_eq!(result, Ok(Value::List(vec![Value::Int(1), Value::Int(5)])));
    assert_eq!(game.ask(c"plagues", &[]), Ok(Value::Int(1)));
}

#[test]
fn a_fault_is_logged_with_its_place_and_the_game_goes_on() {
    let game = Game::new();
    game.execute(c"towns[2].people = 7; print(\"hello\")");
    ok(keel_world_begin_ticks(game.1, 48));
    let logged = game.pull();
    assert!(
        matches!(&logged[..], [(0, print), (1, fault)] if print == "hello" && fault.contains("game.rules:46:")),
        "{logged:?}"
    );
    assert_eq!(game.ask(c"towns[1].people", &[]), Ok(Value::Int(3020)));
}

#[test]
fn a_column_converts_as_a_tables_does_and_a_refusal_writes_nothing() {
    let game = Game::new();
    let read = |column: &CStr, values: KeelArray| unsafe {
        keel_world_read_column(game.1, c"towns".as_ptr(), NUL, column.as_ptr(), NUL, &values, null_mut(), null_mut())
    };
    let (mut floats, mut bytes) = ([0f32; 3], [9u8; 3]);
    ok(read(c"tax", array(KEEL_TYPE_F32, &mut floats)));
    assert_eq!(floats, [30.0, 10.0, 10.0]);
    refused(read(c"people", array(KEEL_TYPE_U8, &mut bytes)), KEEL_ERROR_OVERFLOW, "3000");
    refused(read(c"tax", array(KEEL_TYPE_U8, &mut bytes)), KEEL_ERROR_WRONG_TYPE, "`tax`");
    refused(read(c"name", array(KEEL_TYPE_U8, &mut bytes)), KEEL_ERROR_WRONG_TYPE, "formula");
    refused(read(c"is_large", array(KEEL_TYPE_U8, &mut bytes[..2])), KEEL_ERROR_BUFFER_TOO_SMALL, "2 of 3");
    assert_eq!(bytes, [9; 3]);
    ok(read(c"is_large", array(KEEL_TYPE_U8, &mut bytes)));
    assert_eq!(bytes, [1, 0, 0]);
}

#[test]
fn positions_follow_the_clock_and_leave_other_floats_alone() {
    let (game, mut floats) = (Game::new(), [-1f32; 3]);
    let mut draw = |drawing: KeelDrawing| {
        (
            unsafe {
                keel_world_read_positions(game.1, c"folk".as_ptr(), NUL, &drawing, floats.as_mut_ptr(), 3, null_mut())
            },
            floats,
        )
    };
    let upright = KeelDrawing { stride: 3, y_offset: 2, x_scale: 8.0, y_origin: 10.0, ..Default::default() };
    let [x, _, y] = draw(upright).1;
    // One tick and a half, at half a cell in each.
    ok(keel_runtime_begin_phase(game.0, KEEL_STEP_ON_UPDATE, 62_500_000));
    game.pull();
    assert_eq!(draw(upright), (KEEL_OK, [x + 6.0, -1.0, y]));
    assert_eq!(draw(KeelDrawing { has_progress: 1, ..upright }), (KEEL_OK, [x + 4.0, -1.0, y]));
    refused(draw(KeelDrawing { stride: 4, ..upright }).0, KEEL_ERROR_BUFFER_TOO_SMALL, "3 of 4");
    refused(draw(KeelDrawing { stride: 2, ..upright }).0, KEEL_ERROR_INVALID_ARGUMENT, "below the stride");
    refused(draw(KeelDrawing { x_scale: f64::NAN, ..upright }).0, KEEL_ERROR_INVALID_ARGUMENT, "finite");
}

const PROGRAM: &str = r#"
#include <assert.h>
#include "game.h"

static void pull(KeelRuntime runtime) {
    KEEL_STRUCT(KeelStep, step);
    while (!keel_runtime_next(runtime, &step) && step.kind) assert(step.kind != KEEL_STEP_LOG && step.kind != KEEL_STEP_FAILED);
}

int main(int count, char **paths) {
    KeelPipeline pipeline;
    KeelRuntime runtime;
    KeelWorld world;
    Game game;
    GameBuiltEvent built;
    GameProclaimedEvent proclaimed;
    KeelRuleValue value[256];
    KeelEvent event;
    char payload[256];
    KeelFixed taxes[3];
    int64_t number;
    size_t size;
    KEEL_STRUCT(KeelWorldOptions, options);
    assert(!keel_pipeline_create(NULL, &pipeline));
    while (--count) assert(!keel_pipeline_add_path(pipeline, KEEL_TEXT(*++paths)));
    assert(!keel_pipeline_build(pipeline, 0, &options.knowledge) && !game_bind(&game, options.knowledge));
    assert(!keel_runtime_create(&runtime) && !keel_runtime_start(runtime));
    assert(!keel_world_create(runtime, KEEL_TEXT("W"), &options, NULL, &world));
    pull(runtime);
    assert(!game_set_towns_people(world, 2, 500) && !game_query_towns_people(world, 2, &number) && number == 500);
    assert(!game_explain_build(world, 2, 1, game.beings.market, value, 256, NULL) && !keel_rule_value_find(value, "allowed")->number);
    assert(!game_submit_build(world, 1, 1, game.beings.market) && !game_submit_switch(world, 1, 4, 0, 0, "said"));
    assert(!keel_world_begin_ticks(world, 1));
    pull(runtime);
    assert(!game_read_towns_tax(world, taxes, 3, &size) && size == 3 && taxes[0] == KEEL_FIXED(32) && taxes[1] == KEEL_FIXED(5));
    assert(!game_query_global_row(world, &number) && number == 4);
    assert(!game_query_global_value(world, value, 256, NULL) && !strcmp(keel_rule_value_text(value), "said"));
    assert(!keel_world_execute(world, KEEL_TEXT("spawn(class)"), NULL, 0, 0));
    assert(!game_set_class_world(world, 1, 9) && !game_query_class_world(world, 1, &number) && number == 9);
    do assert(!keel_world_drain_events(world, &event, 1, sizeof event, payload, sizeof payload, &size, NULL) && size);
    while (event.kind != game_event_built());
    assert(!keel_rule_value_read(payload, event.payload_size, value, 256, NULL) && !game_decode_built(value, &built));
    assert(built.town == 1 && built.kind == game.beings.market && game_decode_proclaimed(value, &proclaimed) == KEEL_ERROR_WRONG_TYPE);
    return 0;
}
"#;

#[test]
fn a_generated_header_plays_the_game_whatever_its_names() {
    let (folder, sources) = (tempfile::tempdir().unwrap(), ["examples/towns", "tests/rules/awkward.rules"]);
    let knowledge = knowledge(&sources);
    let header = text_of(|out, room, needed| unsafe {
        keel_knowledge_generate_code(knowledge, KEEL_LANGUAGE_C, c"Game".as_ptr(), NUL, out, room, needed)
    });
    std::fs::write(folder.path().join("game.h"), header).unwrap();
    std::fs::write(folder.path().join("main.c"), PROGRAM).unwrap();
    // Cargo builds the shared library beside the tests.
    let library = std::env::current_exe().unwrap().parent().unwrap().display().to_string();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().expect("a C and a C++ compiler must be on PATH");
        assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    };
    let flags = ["-Wall", "-Wextra", "-Werror", "-pedantic", &format!("-I{ROOT}/include")];
    run(Command::new("c++").args(flags).args(["-std=c++17", "-fsyntax-only", "-xc++", "main.c"]));
    run(Command::new("cc").args(flags).args([
        "-std=c99",
        "main.c",
        "-lkeel",
        "-L",
        &library,
        &format!("-Wl,-rpath,{library}"),
    ]));
    run(Command::new(folder.path().join("a.out"))
        .env_remove("LD_LIBRARY_PATH")
        .args(sources.map(|source| format!("{ROOT}/{source}"))));
}
