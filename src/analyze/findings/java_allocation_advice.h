/* Chooses what to try about allocation in a JVM, by what is allocated and by whose code allocates it. */
#pragma once

#include "analyze/findings/causes.h"

/* The causes are those of allocation, sorted. `line` is the finding's, and may be all NULL. */
const char *java_allocation_advice(const struct finding_search *search, const struct causes *causes,
                                   struct code_line line);
