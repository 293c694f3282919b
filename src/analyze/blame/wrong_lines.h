/* Corrects the line records of HotSpot's C2 where they cannot be right. */
#pragma once

#include "analyze/code/code_analysis.h"
#include "analyze/source/code_frames.h"

/* The analysis must have its notes. Afterwards, its frames are the corrected ones. */
void wrong_lines_correct(const struct code_analysis *analysis, struct code_frames *frames);
