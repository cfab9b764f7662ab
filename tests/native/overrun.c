/* Passes an output that is too small. AddressSanitizer must catch the library's write past its end. */
#include "check.h"

int main(void) {
    KEEL_STRUCT(KeelRandom, random);
    void *half_a_number = malloc(sizeof(uint32_t));
    OK(keel_random_seed(&random, 1));
    OK(keel_random_next(&random, half_a_number));
    free(half_a_number);
    return 0;
}
