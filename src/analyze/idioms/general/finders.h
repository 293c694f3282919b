/* Declares the finders of the idioms that any code may have. Each adds notes or facts to the analysis. */
#pragma once

#include "analyze/code/code_analysis.h"

void find_targets(struct code_analysis *analysis);
void find_comments(struct code_analysis *analysis);
void find_costly_instructions(struct code_analysis *analysis);
void find_symbols(struct code_analysis *analysis);
void find_bounds_checks(struct code_analysis *analysis);
void find_v8_checks(struct code_analysis *analysis);
void find_first_touches(struct code_analysis *analysis);
void find_frames(struct code_analysis *analysis);
void find_spills(struct code_analysis *analysis);
