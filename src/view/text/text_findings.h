/* The findings, which open the text report. */
#pragma once

#include "view/text/text_view.h"

void text_print_findings(struct text_view *view);
