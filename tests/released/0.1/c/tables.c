/* A table that works alone. */
#include "client.h"

static KeelOperand column(uint32_t id) { return (KeelOperand){sizeof(KeelOperand), KEEL_OPERAND_COLUMN, id}; }

static void compute(KeelTable table, uint32_t target, uint32_t operation, KeelOperand left, KeelOperand right) {
    OK(keel_table_compute(table, target, operation, &left, &right));
}

static void use_rows(KeelTable towns, uint32_t people) {
    struct {
        int16_t other;
        int32_t people;
    } structs[] = {{0, 120}, {0, -40}, {0, 900}, {0, 7}, {0, 100}};
    const KeelArray strided = {sizeof strided, KEEL_TYPE_I32, &structs[0].people, 5, sizeof structs[0]};
    const uint32_t second = 2;
    uint8_t small[8];
    const KeelArray bytes = keel_array(KEEL_TYPE_U8, small, 8);
    uint32_t first = 0;
    OK(keel_table_add_rows(towns, 5, NULL));
    OK(keel_table_write(towns, people, KEEL_ALL_ROWS, &strided));
    OK(keel_table_remove_rows(towns, &second, 1));
    OK(keel_table_add_rows(towns, 1, &first));
    set_cell(towns, people, first, -7);
    IDS("rows", keel_table_list_rows(towns, TO_IDS));
    say_column(towns, "People", KEEL_TYPE_I64);
    SAY("refused", keel_table_read(towns, people, &second, 1, &bytes, NULL),
        keel_table_read(towns, people, KEEL_ALL_ROWS, &bytes, NULL), keel_table_remove_rows(towns, &second, 1));
}

static void use_operations(KeelTable towns, uint32_t people) {
    const uint32_t tax = add_column(towns, "Tax", KEEL_COLUMN_FIXED);
    const uint32_t whole = add_column(towns, "Whole", KEEL_COLUMN_INT64);
    const uint32_t liege = add_column(towns, "Liege", KEEL_COLUMN_ROW);
    const KeelOperand half = {sizeof half, KEEL_OPERAND_FIXED, KEEL_FIXED(1) / 2};
    const KeelOperand hundred = {sizeof hundred, KEEL_OPERAND_INT, 100}, each = column(people);
    for (uint32_t operation = KEEL_OPERATION_COPY; operation <= KEEL_OPERATION_IS_EQUAL; operation++) {
        compute(towns, whole, operation, each, hundred);
        compute(towns, tax, operation, each, half);
        say_column(towns, "Whole", KEEL_TYPE_I64);
        say_column(towns, "Tax", KEEL_TYPE_FIXED);
    }
    compute(towns, whole, KEEL_OPERATION_MULTIPLY, each, half);
    OK(keel_table_clamp(towns, whole, NULL, &hundred));
    say_column(towns, "Whole", KEEL_TYPE_I64);
    SAY("by zero", keel_table_compute(towns, whole, KEEL_OPERATION_DIVIDE, &each, NULL));

    /* A column of rows names no table, so it takes any id. */
    set_cell(towns, liege, 1, 3);
    set_cell(towns, liege, 4, 3);
    set_cell(towns, liege, 5, 99999);
    OK(keel_table_gather(towns, whole, liege, towns, people));
    OK(keel_table_sum_by(towns, tax, towns, liege, &each));
    say_column(towns, "Liege", KEEL_TYPE_I64);
    say_column(towns, "Whole", KEEL_TYPE_I64);
    say_column(towns, "Tax", KEEL_TYPE_FIXED);
}

int main(void) {
    KeelTable towns = 0;
    uint32_t people = 0, other = 0;
    KEEL_STRUCT(KeelTableInfo, info);
    KEEL_STRUCT(KeelColumnInfo, about);
    OK(keel_table_create(&towns));
    people = add_column(towns, "People", KEEL_COLUMN_INT32);
    SAY("again", add_column(towns, "PEOPLE", KEEL_COLUMN_INT32) == people,
        keel_table_add_column(towns, KEEL_TEXT("people"), KEEL_COLUMN_FIXED, &other));
    use_rows(towns, people);
    use_operations(towns, people);
    OK(keel_table_get_info(towns, &info));
    OK(keel_table_get_column_info(towns, people, &about));
    SAY("info", info.row_count, info.column_count, about.column_type, about.built_in);
    TEXT("name", keel_table_get_column_name(towns, people, TO_TEXT));
    OK(keel_table_destroy(towns));
    SAY("destroyed", keel_table_get_info(towns, &info));
    return 0;
}
