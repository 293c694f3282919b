/* The HTML report's samples: by time and thread, then by call path, then by address. */
#pragma once

#include "view/html/html_view.h"

/* Call this after html_write_codes, which numbers the codes and their addresses. */
void html_write_samples(struct html_view *view);
