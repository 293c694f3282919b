/* The rules of findings. findings.c gives their order. Each adds what it finds with finding_add. */
#pragma once

#include "analyze/findings/search.h"

typedef void finding_rule(struct finding_search *search);

finding_rule find_sharing, find_cache_misses, find_unwalked_loads, find_megamorphic_calls, find_unpredictable_branches,
    find_division_routines, find_divisions, find_dependency_chains, find_scalar_loops;
finding_rule find_lock_contention, find_waiting, find_exceptions, find_allocation_or_gc, find_page_faults,
    find_system_calls;
finding_rule find_small_calls, find_deoptimisations, find_code_not_compiled;
