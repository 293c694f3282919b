#pragma once

#include "analyze/report/report.h"

/* Says so if listed instructions have no text for want of LLVM. */
void check_decoder(struct report *report);
