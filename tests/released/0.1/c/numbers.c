/* Fixed point and the generator. */
#include "client.h"

static void calculate(void) {
    const KeelFixed three = keel_fixed_from_int(3);
    KeelFixed half = 0, third = 0, scaled = 0, root = 0, parsed = 0;
    OK(keel_fixed_from_double(0.5, &half));
    OK(keel_fixed_divide(1, 3, &third));
    OK(keel_fixed_multiply_divide(KEEL_FIXED(-100), 2, 7, &scaled));
    OK(keel_fixed_sqrt(KEEL_FIXED(2), &root));
    OK(keel_fixed_parse(KEEL_TEXT("-1.25e1"), &parsed));
    SAY("made", three, half, third, scaled, root, parsed);
    SAY("sums", keel_fixed_add(three, half), keel_fixed_subtract(half, three), keel_fixed_multiply(third, -three));
    SAY("saturated", keel_fixed_add(INT64_MAX, half), keel_fixed_from_int(INT64_MAX));
    SAY("whole", keel_fixed_floor_to_int(parsed), keel_fixed_round_to_int(-half), keel_fixed_round_to_int(third));
    printf("double: %.3f\n", keel_fixed_to_double(parsed));
    TEXT("two decimals", keel_fixed_format(third, 2, TO_TEXT));
    TEXT("shortest", keel_fixed_format(root, KEEL_FIXED_SHORTEST, TO_TEXT));
    SAY("refused", keel_fixed_divide(1, 0, &third), keel_fixed_sqrt(-1, &root), keel_fixed_from_double(1e10, &half));
}

static void draw(void) {
    uint64_t bits = 0;
    int64_t die = 0, dice[6];
    KeelFixed fraction = 0;
    const KeelArray array = keel_array(KEEL_TYPE_I64, dice, 6);
    KEEL_STRUCT(KeelRandom, random);
    SAY("unseeded", keel_random_next(&random, &bits));
    OK(keel_random_seed(&random, 1444));
    OK(keel_random_next(&random, &bits));
    OK(keel_random_between(&random, -1000, 1000, &die));
    OK(keel_random_fraction(&random, &fraction));
    OK(keel_random_fill(&random, 1, 6, &array));
    SAY("draws", (int64_t)bits, die, fraction);
    say_numbers("dice", dice, 6);
}

int main(void) {
    OK(keel_threads_set_limit(1));
    calculate();
    draw();
    return 0;
}
