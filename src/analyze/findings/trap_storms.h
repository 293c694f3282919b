/* Finds traps that are taken again and again in code that stays compiled. */
#pragma once

#include "analyze/findings/tier_times.h"

void find_trap_storms(struct finding_search *search, const jvm_times *jvms);
