#include "profile/model/code.h"

struct tally code_first_tally(const struct code *code)
{
    struct tally sum = {0};
    vector_each (address, &code->sampled_addresses)
        if (address->event == 0)
            tally_add(&sum, address->tally);
    return sum;
}

bool code_is_from_c1_or_c2(const struct code *code)
{
    return code->producer == PRODUCER_C1 || code->producer == PRODUCER_C2;
}

bool code_is_hotspots(const struct code *code)
{
    return code->flags & CODE_HAS_TIER || code_is_from_c1_or_c2(code);
}

const char *code_kind_name(enum code_kind kind)
{
    static const char *const names[] = {[KIND_JIT] = "jit",
                                        [KIND_RUNTIME] = "runtime",
                                        [KIND_NATIVE] = "native",
                                        [KIND_KERNEL] = "kernel",
                                        [KIND_UNKNOWN] = "unknown"};
    return names[kind];
}
