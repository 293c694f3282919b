/* Tells from a function's name and file what a runtime, a C library or the kernel uses it for. */
#pragma once

#include "analyze/model/notes.h"
#include "profile/model/code.h"

enum function_standing {
    FUNCTION_OF_PROGRAM, /* Its callers do not change what its time is for. */
    FUNCTION_OF_LIBRARY, /* The program and a runtime both call it, as they do memcpy and malloc. */
    FUNCTION_OF_RUNTIME,
    FUNCTION_OF_KERNEL,
    FUNCTION_ENTERS_KERNEL, /* All that it calls is for its purpose too. */
};

struct function_purpose {
    struct time_class time; /* Its kind is TIME_WORK if that depends on the instruction. */
    enum function_standing standing;
};

struct function_purpose function_purpose_of(const struct code *code);
