/* Tells how many samples lie in code that certain walks never ran. */
#pragma once

#include "profile/select/selected_walks.h"

struct walked_range {
    uint64_t pid, start, end;
};

typedef VECTOR(struct walked_range) walked_code;

void walked_code_add(walked_code *code, uint64_t pid, const struct observations *tables);

uint64_t walked_code_count_outside(walked_code *code, const struct selected_walks *walks);
