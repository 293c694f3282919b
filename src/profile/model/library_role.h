/* Tells a program's own files from those of its runtime and its standard libraries, by their names. */
#pragma once

#include "profile/model/code.h"

enum library_role {
    LIBRARY_OF_PROGRAM,
    LIBRARY_STANDARD, /* It does work that the program asked for, but nobody would change it to make that faster. */
    LIBRARY_RUNTIME,  /* It interprets, compiles or collects garbage, or it is one of hotasm's agents. */
};

/* Code that is not native counts as LIBRARY_OF_PROGRAM. */
enum library_role library_role_of(const struct code *code);

/* Tells whether a method, which may be inlined into the code, is not of the kernel, the runtime or a standard library.
 */
bool method_is_programs_own(const struct code *code, const char *method, const char *file);
