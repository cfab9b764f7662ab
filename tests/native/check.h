/* The checks that the native tests share. A failed one prints its line and ends the program. */
#ifndef KEEL_TESTS_CHECK_H
#define KEEL_TESTS_CHECK_H

#include <keel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_status(KeelStatus status, KeelStatus wanted, const char *call, int line) {
    char cause[1024] = "";
    keel_last_error(cause, sizeof cause, NULL);
    if (status != wanted || (status != KEEL_OK && cause[0] == 0)) {
        fprintf(stderr, "line %d: %s gave %d in place of %d: %s\n", line, call, status, wanted, cause);
        exit(1);
    }
}

static inline void check_true(int holds, const char *claim, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s does not hold\n", line, claim);
        exit(1);
    }
}

#define GIVES(wanted, call) check_status((call), (wanted), #call, __LINE__)
#define OK(call) check_status((call), KEEL_OK, #call, __LINE__)
#define CHECK(claim) check_true((claim), #claim, __LINE__)

#endif
