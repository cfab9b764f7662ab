/* One program with two Rust static libraries, both of which work. */
#include "../native/check.h"

int neighbour_catches_a_panic(void);

int main(void) {
    KeelTable table = 0;
    OK(keel_table_create(&table));
    CHECK(neighbour_catches_a_panic() == 1);
    OK(keel_table_destroy(table));
    GIVES(KEEL_ERROR_STALE_HANDLE, keel_table_destroy(table));
    return 0;
}
