/* The HTML report's code, and the addresses in it that samples fell on. */
#pragma once

#include "view/html/html_view.h"

void html_write_codes(struct html_view *view);
