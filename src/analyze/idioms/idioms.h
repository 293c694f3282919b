/*
 * Recognises the idioms in a piece of code. Each finder is one row in idioms.c. A finder that is in doubt adds no note,
 * since a wrong note is worse than none.
 */
#pragma once

#include "analyze/code/code_analysis.h"

/* Runs every finder that applies to the code, which adds notes to the analysis. */
void idioms_find(struct code_analysis *analysis);
