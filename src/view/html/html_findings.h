/* The findings of a page. */
#pragma once

#include "view/html/html_view.h"

/* The codes must have been written. */
void html_write_findings(struct html_view *view);
