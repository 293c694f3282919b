/* Declares the finders of the idioms that HotSpot's compilers emit. Each adds notes or facts to the analysis. */
#pragma once

#include "analyze/code/code_analysis.h"

void find_slow_paths(struct code_analysis *analysis);
void find_method_entry(struct code_analysis *analysis);
void find_polls(struct code_analysis *analysis);
void find_gc_barriers(struct code_analysis *analysis);
void find_allocations(struct code_analysis *analysis);
void find_monitors(struct code_analysis *analysis);
void find_type_checks(struct code_analysis *analysis);
void find_heap_accesses(struct code_analysis *analysis);
void find_constants(struct code_analysis *analysis);
