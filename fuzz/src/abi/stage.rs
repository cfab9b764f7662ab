//! The objects that a sequence of calls finds ready: one or two of every kind, and a game that is under way.

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use keel::{authoring::*, diagnostics::*, fsm::*, grid::*, knowledge::*, library::*, map::*, path::*};
use keel::{runtime::*, table::*, time::*, *};
use keel_core::base::hash::hash_bytes;

use super::host::Holdings;
use crate::{exercise, images, samples};

const NUL: usize = KEEL_NUL_TERMINATED;

pub const JSON: [&str; 6] = [r#"{"Speed": 1}"#, r#"{"Speed": 2}"#, "", "{", samples::MOD, samples::SCHEMA];

/// Files that calls are given as bytes, and find on disk under these names. The first is the stage's knowledge.
pub static FILES: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let data = [samples::FEATURES, samples::GUARD, samples::CALENDAR, samples::REALM, samples::MOD, RIVAL];
    let names = ["a.json", "b.json", "c.json", "d.json", "mod/e.json", "rival/f.json"];
    let files = samples::named(&names.into_iter().zip(data).collect::<Vec<_>>());
    let colours: Vec<_> = (1..=12).map(|red| [red, 0, 0]).collect();
    vec![
        ("game.keel", exercise::knowledge::build(&files).unwrap().bake()),
        ("provinces.png", images::png(&colours, png::ColorType::Rgb)),
        ("base/a.json", samples::GUARD.replace("Look", "Peer").into()),
        ("edges.csv", "from,to,cost\n1,2,10\n2,3,0\n".into()),
        ("b.json", JSON[0].into()),
        ("grid.csv", "1,2,1\n1,-1,0\n".into()),
    ]
});

/// It conflicts with the mod.
const RIVAL: &str = r#"{"Fort": {"Attack": {"Element": "Fire"}}}"#;

pub fn last_error() -> String {
    let mut buffer = [0 as c_char; 512];
    // SAFETY: the buffer always gets a closing zero.
    unsafe {
        keel_last_error(buffer.as_mut_ptr(), buffer.len(), null_mut());
        CStr::from_ptr(buffer.as_ptr()).to_string_lossy().into()
    }
}

#[track_caller]
pub fn ok(status: KeelStatus) {
    assert!(status == KEEL_OK, "status {status}: {}", last_error());
}

pub fn step_bytes(runtime: KeelRuntime) -> Vec<u8> {
    let mut size = 0;
    // SAFETY: the buffer is as long as it is said to be.
    unsafe {
        keel_step_read(runtime, null_mut(), 0, &mut size);
        let mut bytes = vec![0u8; size];
        ok(keel_step_read(runtime, bytes.as_mut_ptr().cast(), size, null_mut()));
        bytes
    }
}

/// Pulls until nothing is left, and gives the last save.
unsafe fn pull(runtime: KeelRuntime) -> Vec<u8> {
    let (mut step, mut saved) = (KeelStep::default(), Vec::new());
    loop {
        ok(keel_runtime_next(runtime, &mut step));
        match step.kind {
            KEEL_STEP_NONE => return saved,
            KEEL_STEP_SAVED => saved = step_bytes(runtime),
            _ => {}
        }
    }
}

/// The column of the stage's armies that gets furthest with an export, if it needs text, lists or maps.
pub fn column_for(export: &str) -> Option<u64> {
    let columns = [("_text", 4), ("_items", 5), ("edit_list", 5), ("_entries", 6), ("look_up", 6)];
    columns.into_iter().find(|(ending, _)| export.ends_with(ending)).map(|(_, column)| column)
}

/// Adds the columns from 4 on. Their links point into the table itself, and it has rows.
unsafe fn declare_links_and_collections(table: KeelTable) {
    let of = |column_type, item_type| KeelColumnOptions { column_type, item_type, ..Default::default() };
    for (name, options) in [
        (
            c"title",
            KeelColumnOptions { first_text: c"Levy".as_ptr(), first_text_length: NUL, ..of(KEEL_COLUMN_TEXT, 0) },
        ),
        (c"route", KeelColumnOptions { target: table, ..of(KEEL_COLUMN_LIST, KEEL_COLUMN_LINK) }),
        (
            c"opinion",
            KeelColumnOptions {
                key_type: KEEL_COLUMN_LINK,
                key_target: table,
                ..of(KEEL_COLUMN_MAP, KEEL_COLUMN_INT32)
            },
        ),
        (c"leader", KeelColumnOptions { target: table, cascade: 1, ..of(KEEL_COLUMN_LINK, 0) }),
        (c"paid", of(KEEL_COLUMN_BOOL, 0)),
        (c"raised", of(KEEL_COLUMN_DATE, 0)),
    ] {
        ok(keel_table_declare_column(table, name.as_ptr(), NUL, &options, &mut 0));
    }
    let mut rows = [2u32, 3, 0, 1];
    let ids = KeelArray { element_type: KEEL_TYPE_U32, data: rows.as_mut_ptr().cast(), count: 4, ..Default::default() };
    let two = KeelArray { count: 2, ..ids };
    ok(keel_table_edit_list(table, 5, null(), usize::MAX, 0, KEEL_LIST_APPEND, &two));
    ok(keel_table_edit_entries(table, 6, null(), usize::MAX, 0, KEEL_ENTRIES_SET, &two, &two));
    ok(keel_table_write(table, 7, null(), usize::MAX, &ids));
}

impl Holdings {
    #[track_caller]
    pub fn make(&mut self, kind: &'static str, create: impl FnOnce(*mut u64) -> KeelStatus) -> u64 {
        let mut handle = 0;
        ok(create(&mut handle));
        self.handles.push((kind, handle));
        handle
    }

    fn of(&self, kind: &'static str) -> impl Iterator<Item = u64> {
        self.handles.iter().filter(move |held| held.0 == kind).map(|held| held.1)
    }

    pub unsafe fn staged() -> Self {
        let (mut held, baked) = (Self::default(), &FILES[0].1);
        let data = held.make("KeelKnowledge", |out| keel_knowledge_open_bytes(baked.as_ptr().cast(), baked.len(), out));
        let being = |name: &CStr| {
            let mut being = 0;
            ok(keel_knowledge_find_being(data, name.as_ptr(), NUL, &mut being));
            being
        };
        let machine = held.make("KeelMachine", |out| keel_machine_create_from_knowledge(data, being(c"Guard"), 0, out));
        held.make("KeelCalendar", |out| keel_calendar_create_from_knowledge(data, being(c"Reckoning"), 0, out));
        held.make("KeelClock", |out| keel_clock_create(null(), out));
        held.make("KeelGrid", |out| keel_grid_create(4, 3, null(), out));
        let parts = held.stage_parts(data, machine);
        held.stage_parts(data, machine);
        held.stage_game(data, parts);
        held.stage_tools(data);
        held
    }

    unsafe fn stage_parts(&mut self, knowledge: KeelKnowledge, machine: KeelMachine) -> [u64; 3] {
        let (name, image) = &FILES[1];
        let (data, size) = (image.as_ptr().cast(), image.len());
        let file =
            KeelMapFile { name: name.as_ptr().cast(), name_length: name.len(), data, size, ..Default::default() };
        let options = KeelMapOptions { knowledge, ..Default::default() };
        let map = self.make("KeelMap", |out| keel_map_load_bytes(&file, 1, size_of_val(&file), &options, 0, out));
        ok(keel_profile_add(map, c"Land".as_ptr(), NUL, null(), &mut 0));
        let provinces = self.make("KeelTable", |out| keel_map_get_tables(map, out, null_mut()));
        ok(keel_table_add_column(provinces, c"tax".as_ptr(), NUL, KEEL_COLUMN_FIXED, &mut 0));
        let guards = self.make("KeelPopulation", |out| keel_population_create(&machine, 1, out));
        ok(keel_population_spawn(guards, 5, null_mut()));
        let armies = self.make("KeelTable", |out| keel_table_create(out));
        for (name, kind) in [(c"men", KEEL_COLUMN_INT64), (c"home", KEEL_COLUMN_ROW), (c"pay", KEEL_COLUMN_FIXED)] {
            ok(keel_table_add_column(armies, name.as_ptr(), NUL, kind, &mut 0));
        }
        ok(keel_table_add_rows(armies, 4, null_mut()));
        declare_links_and_collections(armies);
        let lords = self.make("KeelTable", |out| keel_table_create(out));
        let plain = KeelColumnOptions::default();
        let numbers = KeelColumnOptions { item_type: KEEL_COLUMN_INT64, ..plain };
        for (name, options) in [
            (
                c"opinion",
                KeelColumnOptions {
                    column_type: KEEL_COLUMN_MAP,
                    key_type: KEEL_COLUMN_LINK,
                    key_target: lords,
                    ..numbers
                },
            ),
            (c"name", KeelColumnOptions { column_type: KEEL_COLUMN_TEXT, ..plain }),
            (c"route", KeelColumnOptions { column_type: KEEL_COLUMN_LIST, ..numbers }),
            (c"liege", KeelColumnOptions { column_type: KEEL_COLUMN_LINK, target: lords, cascade: 1, ..plain }),
        ] {
            ok(keel_table_declare_column(lords, name.as_ptr(), NUL, &options, &mut 0));
        }
        ok(keel_table_add_rows(lords, 4, null_mut()));
        [map, guards, armies]
    }

    unsafe fn stage_game(&mut self, knowledge: KeelKnowledge, parts: [u64; 3]) {
        let runtime = self.make("KeelRuntime", |out| keel_runtime_create(out));
        let events = [KEEL_EVENT_FIRST_OF_GAME, KEEL_EVENT_OWNER_CHANGED];
        let plain = KeelSubsystemOptions::default();
        let steps = KEEL_WANT_SAVE | KEEL_WANT_HASH;
        for (name, options) in [
            (c"War", KeelSubsystemOptions { steps: KEEL_WANT_COMMAND | KEEL_WANT_ON_UPDATE, ..plain }),
            (c"Economy", KeelSubsystemOptions { steps, events: events.as_ptr(), event_count: 2, ..plain }),
            (c"Rebels", KeelSubsystemOptions { start: KEEL_START_ON_DEMAND, ..plain }),
        ] {
            ok(keel_subsystem_add(runtime, name.as_ptr(), NUL, &options, &mut 0));
        }
        ok(keel_runtime_start(runtime));
        let options = KeelWorldOptions { knowledge, ..Default::default() };
        let world =
            self.make("KeelWorld", |out| keel_world_create(runtime, c"Campaign".as_ptr(), NUL, &options, null(), out));
        for (name, part) in [c"map", c"guards", c"armies"].into_iter().zip(parts) {
            ok(keel_world_adopt(world, name.as_ptr(), NUL, part));
        }
        ok(keel_world_join(world, 1));
        ok(keel_world_snapshot(world, 1));
        ok(keel_world_save(world, null(), 0));
        self.stage_rules(runtime);
        self.last_file = pull(runtime);
        let lobby =
            self.make("KeelWorld", |out| keel_world_create(runtime, c"Lobby".as_ptr(), NUL, null(), null(), out));
        ok(keel_match_host(lobby, null()));
        ok(keel_match_connect(lobby, 1));
        let view = self.make("KeelView", |out| keel_view_create(world, out));
        self.make("KeelTable", |out| keel_view_find_part(view, c"armies".as_ptr(), NUL, out));
    }

    unsafe fn stage_tools(&mut self, knowledge: KeelKnowledge) {
        let diagnostics = self.make("KeelDiagnostics", |out| keel_diagnostics_create(out));
        let pipeline = self.make("KeelPipeline", |out| keel_pipeline_create(null(), out));
        ok(keel_pipeline_accept_extension(pipeline, c"yaml".as_ptr(), NUL));
        ok(keel_pipeline_add_bytes(pipeline, c"base".as_ptr(), NUL, c"a.yaml".as_ptr(), NUL, null(), 0));
        self.make("KeelPipeline", |out| keel_pipeline_create(null(), out));
        let member = KeelLayoutMember {
            field: 2,
            element_type: KEEL_TYPE_U32,
            mode: KEEL_MEMBER_VALUE_ID,
            ..Default::default()
        };
        self.make("KeelLayout", |out| keel_layout_create(knowledge, &member, 1, size_of_val(&member), out));
        let undo = self.make("KeelUndo", |out| keel_undo_create(null(), out));
        JSON[..2].iter().for_each(|json| ok(keel_undo_push(undo, json.as_ptr().cast(), json.len())));
        let settings = self.make("KeelSettings", |out| keel_settings_create(c"Game".as_ptr(), NUL, null(), out));
        keel_settings_load_bytes(settings, c"{".as_ptr().cast(), 1, diagnostics, null_mut(), 0, null_mut());
        let generators = self.make("KeelGenerators", |out| keel_generators_create(null(), out));
        ok(keel_generators_add(generators, c"Game".as_ptr(), NUL, null(), &mut 0));
        let running = self.make("KeelGenerators", |out| keel_generators_create(null(), out));
        ok(keel_generators_add(running, c"Game".as_ptr(), NUL, null(), &mut 0));
        ok(keel_generators_begin(running, null(), 0, 1));
        ok(keel_generators_next(running, 0, &mut 0));
        let asset = KeelSettingsOptions { location: KEEL_LOCATION_ASSET, ..Default::default() };
        self.make("KeelSettings", |out| keel_settings_create(c"Other".as_ptr(), NUL, &asset, out));
    }

    /// Destroys everything, and gives the hashes of saves of every world and of the parts that had none.
    pub unsafe fn finish(mut self) -> Vec<u64> {
        let runtime = self.make("KeelRuntime", |out| keel_runtime_create(out));
        ok(keel_runtime_start(runtime));
        let world =
            self.make("KeelWorld", |out| keel_world_create(runtime, c"Rest".as_ptr(), NUL, null(), null(), out));
        for (index, (_, part)) in self.handles.iter().enumerate() {
            let name = index.to_string();
            keel_world_adopt(world, name.as_ptr().cast(), name.len(), *part);
        }
        let mut hashes = Vec::new();
        let mut info = KeelRuntimeInfo::default();
        for runtime in self.of("KeelRuntime").filter(|&runtime| keel_runtime_get_info(runtime, &mut info) == KEEL_OK) {
            keel_runtime_abort(runtime);
            pull(runtime);
            for world in self.of("KeelWorld") {
                keel_world_save(world, null(), 0);
                hashes.push(hash_bytes(&pull(runtime)));
            }
            ok(keel_runtime_destroy(runtime));
        }
        // Each refuses the handles of the others.
        let destroyers = [
            keel_knowledge_destroy,
            keel_machine_destroy,
            keel_calendar_destroy,
            keel_clock_destroy,
            keel_map_destroy,
            keel_grid_destroy,
            keel_population_destroy,
            keel_table_destroy,
            keel_view_destroy,
            keel_diagnostics_destroy,
            keel_pipeline_destroy,
            keel_layout_destroy,
            keel_undo_destroy,
            keel_settings_destroy,
            keel_generators_destroy,
        ];
        for (_, handle) in &self.handles {
            assert!(destroyers.iter().all(|destroy| destroy(*handle) != KEEL_ERROR_PANIC), "{}", last_error());
        }
        ok(keel_threads_set_limit(1));
        hashes
    }
}
