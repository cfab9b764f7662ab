/* A panic gives a status and poisons one object. This needs the library's `fault-injection` build. */
#include "check.h"

KeelStatus keel_test_panic(KeelTable table);

int main(void) {
    KeelTable hit = 0, other = 0;
    OK(keel_table_create(&hit));
    OK(keel_table_create(&other));
    GIVES(KEEL_ERROR_PANIC, keel_test_panic(hit));
    GIVES(KEEL_ERROR_POISONED, keel_table_add_rows(hit, 1, NULL));
    OK(keel_table_add_rows(other, 1, NULL));
    OK(keel_table_destroy(hit));
    OK(keel_table_destroy(other));
    return 0;
}
