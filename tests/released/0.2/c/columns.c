/* Columns of text, links, lists and maps in a save, a view of them, and the game's own keys of a machine. */
#include "client.h"

typedef struct Court {
    Peer game;
    KeelTable lords;
    uint32_t name, liege, dues, opinion, alive, born;
} Court;

static uint32_t declare(KeelTable table, const char *name, KeelColumnOptions options) {
    uint32_t column = 0;
    options.struct_size = sizeof options;
    OK(keel_table_declare_column(table, KEEL_TEXT(name), &options, &column));
    return column;
}

static Court open_court(void) {
    Court court = {.game = open_peer(0)};
    OK(keel_table_create(&court.lords));
    const KeelTable lords = court.lords;
    OK(keel_world_adopt(court.game.world, KEEL_TEXT("Lords"), lords));
    court.name = declare(lords, "Name", (KeelColumnOptions){.column_type = KEEL_COLUMN_TEXT});
    court.liege =
        declare(lords, "Liege", (KeelColumnOptions){.column_type = KEEL_COLUMN_LINK, .target = lords, .cascade = 1});
    court.dues =
        declare(lords, "Dues", (KeelColumnOptions){.column_type = KEEL_COLUMN_LIST, .item_type = KEEL_COLUMN_INT32});
    court.opinion = declare(lords, "Opinion",
                            (KeelColumnOptions){.column_type = KEEL_COLUMN_MAP,
                                                .item_type = KEEL_COLUMN_INT64,
                                                .key_type = KEEL_COLUMN_LINK,
                                                .key_target = lords});
    court.alive = add_column(lords, "Alive", KEEL_COLUMN_BOOL);
    court.born = add_column(lords, "Born", KEEL_COLUMN_DATE);
    return court;
}

static void store(void) {
    const Court court = open_court();
    const uint32_t first = 1;
    const int64_t dues[] = {5, -2, 5}, keys[] = {3, 2}, opinions[] = {40, -15}, yes = 1;
    const KeelArray items = keel_array(KEEL_TYPE_I64, dues, 3), key_array = keel_array(KEEL_TYPE_I64, keys, 2);
    const KeelArray values = keel_array(KEEL_TYPE_I64, opinions, 2), one = keel_array(KEEL_TYPE_I64, &yes, 1);
    OK(keel_table_add_rows(court.lords, 4, NULL));
    OK(keel_table_write_text(court.lords, court.name, &first, 1, 0, KEEL_TEXT("Æthelred")));
    OK(keel_table_edit_list(court.lords, court.dues, KEEL_ALL_ROWS, 0, KEEL_LIST_APPEND, &items));
    OK(keel_table_edit_entries(court.lords, court.opinion, &first, 1, 0, KEEL_ENTRIES_SET, &key_array, &values));
    OK(keel_table_write_with(court.lords, court.alive, KEEL_ALL_ROWS, KEEL_ROWS_ONE_VALUE, &one));
    set_cell(court.lords, court.liege, 4, 3);
    set_cell(court.lords, court.born, 1, -480);
    tick(court.game, 1);
    OK(keel_world_save_path(court.game.world, KEEL_TEXT("court.keelsave"), 0, NULL, 0));
    finish_pass(court.game);
    OK(keel_runtime_destroy(court.game.runtime));
}

static void print_lord(const Court *court, KeelTable lords) {
    const uint32_t rows[] = {1, 4};
    const int64_t third = 3;
    int64_t numbers[ROOM], keys[ROOM];
    const KeelArray values = keel_array(KEEL_TYPE_I64, numbers, ROOM),
                    key_array = keel_array(KEEL_TYPE_I64, keys, ROOM);
    const KeelArray wanted = keel_array(KEEL_TYPE_I64, &third, 1);
    TEXT("name", keel_table_read_text(lords, court->name, 1, TO_TEXT));
    OK(keel_table_read_items(lords, court->dues, 1, &values, &out.count));
    say_numbers("dues", numbers, out.count);
    OK(keel_table_read_entries(lords, court->opinion, 1, &key_array, &values, &out.count));
    say_numbers("opinions of", keys, out.count);
    say_numbers("are", numbers, out.count);
    OK(keel_table_look_up(lords, court->opinion, 1, &wanted, &values));
    SAY("of the third", numbers[0]);
    OK(keel_table_read_with(lords, court->alive, rows, 2, KEEL_ROWS_SKIP_GONE, &values, &out.count));
    say_numbers("alive", numbers, out.count);
    say_column(lords, "Born", KEEL_TYPE_I64);
}

static void read_a_states_own_key(void) {
    const KeelKnowledge knowledge = build_knowledge(
        "{\"Cat\": {\"$Brain\": {\"StateGroup\": {\"defaultState\": \"Nap\", \"states\": {\"Nap\": {\"purr\": 3}}}}}}");
    KeelMachine machine = 0;
    uint32_t purr = 0, bark = 0;
    OK(keel_machine_create_from_knowledge(knowledge, being(knowledge, "Cat"), 0, &machine));
    OK(keel_machine_get_state_value(machine, knowledge, 1, KEEL_TEXT("purr"), &purr));
    OK(keel_machine_get_state_value(machine, knowledge, 1, KEEL_TEXT("bark"), &bark));
    SAY("purrs, barks", purr != 0, bark != 0);
    OK(keel_machine_destroy(machine));
    OK(keel_knowledge_destroy(knowledge));
}

int main(int count, char **arguments) {
    const uint32_t gone[] = {3, 9};
    KeelView view = 0;
    KeelTable copy = 0;
    uint64_t shown = 0;
    KEEL_STRUCT(KeelChangesInfo, changes);
    if (is_storing(count, arguments)) store();
    const Court court = open_court();
    OK(keel_world_load_path(court.game.world, KEEL_TEXT("court.keelsave"), 0));
    finish_pass(court.game);
    print_lord(&court, court.lords);

    OK(keel_view_create(court.game.world, &view));
    OK(keel_view_find_part(view, KEEL_TEXT("Lords"), &copy));
    OK(keel_table_list_changes(court.lords, court.alive, 0, &changes, TO_IDS));
    OK(keel_table_remove_rows_with(court.lords, gone, 2, KEEL_ROWS_SKIP_GONE));
    IDS("removed, with a vassal",
        keel_table_list_changes(court.lords, court.alive, changes.revision, &changes, TO_IDS));
    tick(court.game, 1);
    IDS("the view still has", keel_table_list_rows(copy, TO_IDS));
    OK(keel_view_update(view, &shown));
    SAY("it moves on to tick", (int64_t)shown);
    print_lord(&court, copy);
    say_hash("the world", court.game);
    OK(keel_view_destroy(view));
    read_a_states_own_key();
    return keel_runtime_destroy(court.game.runtime);
}
