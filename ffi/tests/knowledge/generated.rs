//! A generated C header, compiled and run against other data than it was made from.

use std::process::Command;

use keel_core::authoring::codegen::{Model, c};
use keel_core::knowledge::Pipeline;

const BASE: &str = r#"{
    "$aspects": {"Health": {"int": {"type": "int", "description": "*/ #error \\"}, "Resist": {"Fire": "fixed"}, "Gone": "bool"},
        "Loot": {"type": "list", "items": {"Foe": "ref", "Odds": {"Rate": "fixed"}, "Rare": "bool", "Sizes": {"type": "map", "values": "int"}}}},
    "Removed": {"$class": {"Lost": {"N": 1}}},
    "2nd \"Orc\"??/": {"$Unit": {"Health": {"int": 5, "Resist": {"Fire": 0.5}}, "Name": "x", "Loot": [{"Foe": "龍\u0000@game@", "Odds": {"Rate": 2}, "Sizes": {"S": 1, "s": 2}}], "a.b": 1, "a": {"b": 2}, "errno": 1.5}},
    "龍\u0000@game@": {"$Unit": {"Member": {"max hp": 1, "max_hp": 2, "Foe": {"$ref": "Removed"}}}}}"#;
const MOD: &str = r#"{"$aspects": {"Health": {"Gone": null, "New": {"type": "int", "default": 1}}},
    "Removed": null, "2nd \"Orc\"??/": {"Health": {"int": 6}, "a.b": 4.5}}"#;

const PROGRAM: &str = r#"
#include <assert.h>
#include <errno.h>
#include "game.h"
#include "empty.h"

int main(void) {
    KeelPipeline pipeline;
    KeelKnowledge knowledge;
    Game game;
    Empty empty;
    GameHealth health;
    GameMember_ member;
    GameLost lost;
    GameA a;
    GameLootItem item;
    uint32_t loot;
    int64_t size;
    double dotted;
    assert(!keel_pipeline_create(NULL, &pipeline));
    assert(!keel_pipeline_add_path(pipeline, KEEL_TEXT("base.json")) && !keel_pipeline_add_path(pipeline, KEEL_TEXT("mod.json")));
    assert(!keel_pipeline_build(pipeline, 0, &knowledge));
    assert(game_bind(&game, 0) == KEEL_ERROR_STALE_HANDLE && !game_bind(&game, knowledge) && !empty_bind(&empty, knowledge));
    assert(game.beings.removed == 0 && game.concepts.class_ == 0 && game.beings.n2nd_orc == 1);
    assert(!game_get_health(&game, game.beings.n2nd_orc, &health));
    assert(health.int_ == 6 && health.resist.fire == (int64_t)1 << 31 && health.gone == 0);
    assert(!game_get_a_b(&game, 1, &dotted) && dotted == 4.5 && !game_get_a(&game, 1, &a) && a.b == 2);
    assert(!game_get_member(&game, game.beings.u9f8d_game, &member) && member.max_hp == 1 && member.max_hp_2 == 2 && !member.foe);
    assert(game_get_health(&game, game.beings.u9f8d_game, &health) == KEEL_ERROR_NOT_FOUND && health.int_ == 6);
    assert(game_get_lost(&game, 1, &lost) == KEEL_ERROR_NOT_FOUND);
    assert(!game_get_loot(&game, 1, &loot) && game_count(&game, loot) == 1 && !game_at_loot(&game, loot, 0, &item));
    assert(item.foe == game.beings.u9f8d_game && item.odds.rate == (int64_t)2 << 32 && !item.rare);
    assert(!game_find_loot_item_sizes(&game, item.sizes, KEEL_TEXT("s"), &size) && size == 2);
    assert(!game_at_loot_item_sizes(&game, item.sizes, 0, &size) && size == 1);
    assert(game_at_loot(&game, loot, 1, &item) == KEEL_ERROR_NOT_FOUND);
    game_unbind(&game);
    empty_unbind(&empty);
    return 0;
}
"#;

#[test]
fn awkward_names_compile_and_the_header_survives_a_mod() {
    let folder = tempfile::tempdir().unwrap();
    let header = |json, name| c::generate(&Model::new(&Pipeline::build_json(json).unwrap(), name));
    let (game, empty) = (header(BASE, "Game"), header("{}", "empty"));
    for (name, text) in
        [("game.h", &*game), ("empty.h", &empty), ("main.c", PROGRAM), ("base.json", BASE), ("mod.json", MOD)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    // Cargo builds the shared library beside the tests.
    let library = std::env::current_exe().unwrap().parent().unwrap().display().to_string();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().expect("a C and a C++ compiler must be on PATH");
        assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    };
    let flags = ["-Wall", "-Wextra", "-Werror", "-pedantic", concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../include")];
    run(Command::new("c++").args(flags).args(["-std=c++20", "-fsyntax-only", "-xc++", "main.c"]));
    run(Command::new("cc").args(flags).args([
        "-std=c99",
        "main.c",
        "-lkeel",
        &format!("-L{library}"),
        &format!("-Wl,-rpath,{library}"),
    ]));
    run(Command::new(folder.path().join("a.out")).env_remove("LD_LIBRARY_PATH"));
}
