/* Each kind of mistake that a host can make gets its status. */
#include "../check.h"

static void null_pointers(KeelTable table) {
    uint32_t column = 0;
    KeelMap map = 0;
    GIVES(KEEL_ERROR_NULL_POINTER, keel_map_create(NULL, NULL, 0, &map));
    GIVES(KEEL_ERROR_NULL_POINTER, keel_table_create(NULL));
    GIVES(KEEL_ERROR_NULL_POINTER, keel_table_find_column(table, NULL, 4, &column));
    GIVES(KEEL_ERROR_NULL_POINTER, keel_table_find_column(table, KEEL_TEXT(NULL), &column));
    GIVES(KEEL_ERROR_NULL_POINTER, keel_table_add_column(table, KEEL_TEXT("Gold"), KEEL_COLUMN_FIXED, NULL));
    GIVES(KEEL_ERROR_NOT_FOUND, keel_table_find_column(table, KEEL_TEXT("Gold"), &column));
}

static void bad_handles(KeelTable table) {
    KeelTable gone = 0, successor = 0;
    size_t count = 0;
    OK(keel_table_create(&gone));
    OK(keel_table_destroy(gone));
    OK(keel_table_create(&successor));
    GIVES(KEEL_ERROR_STALE_HANDLE, keel_table_add_rows(gone, 1, NULL));
    GIVES(KEEL_ERROR_STALE_HANDLE, keel_table_destroy(gone));
    GIVES(KEEL_ERROR_STALE_HANDLE, keel_table_add_rows(0, 1, NULL));
    GIVES(KEEL_ERROR_WRONG_HANDLE_KIND, keel_diagnostics_get_count(table, &count));
    GIVES(KEEL_ERROR_WRONG_HANDLE_KIND, keel_diagnostics_destroy(table));
    OK(keel_table_destroy(successor));
    OK(keel_table_destroy(0));
}

static void short_buffers(KeelTable table) {
    uint32_t column = 0;
    size_t needed = 0;
    /* On the heap, so that a write past the end is seen. */
    char *name = malloc(5);
    OK(keel_table_add_column(table, KEEL_TEXT("Gold"), KEEL_COLUMN_FIXED, &column));
    GIVES(KEEL_ERROR_BUFFER_TOO_SMALL, keel_table_get_column_name(table, column, name, 4, &needed));
    CHECK(needed == 4);
    CHECK(keel_last_error(name, 5, &needed) == KEEL_ERROR_BUFFER_TOO_SMALL && needed > 5);
    CHECK(strcmp(name, "a bu") == 0);
    OK(keel_table_get_column_name(table, column, name, 5, NULL));
    CHECK(strcmp(name, "Gold") == 0);
    free(name);
}

static void bad_text(KeelTable table) {
    uint32_t column = 0;
    GIVES(KEEL_ERROR_INVALID_UTF8, keel_table_add_column(table, KEEL_TEXT("caf\xE9"), KEEL_COLUMN_ROW, &column));
    GIVES(KEEL_ERROR_INVALID_UTF8, keel_table_add_column(table, "caf\xC3\xA9", 4, KEEL_COLUMN_ROW, &column));
}

static void other_versions_of_a_struct(KeelTable table) {
    struct {
        KeelOperand known;
        uint64_t later;
    } operand = {{sizeof operand, KEEL_OPERAND_INT, 3}, 0};
    uint32_t *older = calloc(2, sizeof *older);
    GIVES(KEEL_ERROR_UNSUPPORTED_STRUCT, keel_table_get_info(table, (KeelTableInfo *)older));
    older[0] = 2 * sizeof *older;
    OK(keel_table_add_rows(table, 2, NULL));
    OK(keel_table_get_info(table, (KeelTableInfo *)older));
    CHECK(older[1] == 2);
    OK(keel_table_remove_rows(table, KEEL_ALL_ROWS));
    OK(keel_table_get_info(table, (KeelTableInfo *)older));
    CHECK(older[1] == 0);
    free(older);

    OK(keel_table_compute(table, 1, KEEL_OPERATION_COPY, &operand.known, NULL));
    operand.later = 1;
    GIVES(KEEL_ERROR_UNSUPPORTED_STRUCT, keel_table_compute(table, 1, KEEL_OPERATION_COPY, &operand.known, NULL));
}

int main(void) {
    KeelTable table = 0;
    CHECK(keel_version() == KEEL_VERSION);
    OK(keel_table_create(&table));
    null_pointers(table);
    bad_handles(table);
    short_buffers(table);
    bad_text(table);
    other_versions_of_a_struct(table);
    OK(keel_table_destroy(table));
    return 0;
}
