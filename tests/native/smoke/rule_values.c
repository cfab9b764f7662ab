/* The header's helpers for the values of the rules. */
#include "../check.h"

static KeelRuleValue value[64];

static void read_back(const KeelRuleValue *given, size_t heads) {
    size_t needed;
    const KeelArgument argument = keel_value_argument("a", given);
    CHECK(argument.value_size == heads * sizeof *given);
    OK(keel_rule_value_read(argument.value, argument.value_size, value, 64, &needed));
    CHECK(needed == heads);
}

int main(void) {
    /* {"sixteen bytes...": [7, "", []], "six": 6} */
    KeelRuleValue map[] = {{KEEL_RULE_MAP, 2, 0},
                           {KEEL_RULE_TEXT, 16, 0},
                           {0, 0, 0},
                           {0, 0, 0},
                           {KEEL_RULE_LIST, 3, 0},
                           {KEEL_RULE_INT, 0, 7},
                           {KEEL_RULE_TEXT, 0, 0},
                           {0, 0, 0},
                           {KEEL_RULE_LIST, 0, 0},
                           {KEEL_RULE_TEXT, 3, 0},
                           {0, 0, 0},
                           {KEEL_RULE_INT, 0, 6}};
    const KeelRuleValue *list;
    memcpy(&map[2], "sixteen bytes...", 17);
    memcpy(&map[10], "six", 4);
    read_back(map, 12);

    list = keel_rule_value_find(value, "sixteen bytes...");
    CHECK(list == value + 4 && keel_rule_value_find(value, "six")->number == 6);
    CHECK(keel_rule_value_item(list, 0)->number == 7 && keel_rule_value_item(list, 2) == value + 8);
    CHECK(strcmp(keel_rule_value_text(value + 1), "sixteen bytes...") == 0 && *keel_rule_value_text(list) == 0);

    CHECK(keel_rule_value_find(value, "si")->kind == KEEL_RULE_NOTHING);
    CHECK(keel_rule_value_find(value, "six!")->kind == KEEL_RULE_NOTHING);
    CHECK(keel_rule_value_find(list, "six")->kind == KEEL_RULE_NOTHING);
    CHECK(keel_rule_value_item(list, 3)->kind == KEEL_RULE_NOTHING);
    CHECK(keel_rule_value_item(value, 0)->kind == KEEL_RULE_NOTHING);

    GIVES(KEEL_ERROR_INVALID_ARGUMENT, keel_rule_value_read(map, sizeof map - sizeof *map, value, 64, NULL));
    GIVES(KEEL_ERROR_BUFFER_TOO_SMALL, keel_rule_value_read(map, sizeof map, value, 11, NULL));
    return 0;
}
