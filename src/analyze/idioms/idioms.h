/* Notes the idioms of a piece of code. Each finder is one row in idioms.c. No note is better than a wrong one. */
#pragma once

#include "analyze/code/code_analysis.h"

void idioms_find(struct code_analysis *analysis);
