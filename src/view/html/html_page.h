/* The HTML page, and how its data is written. web/src/data.d.ts specifies the data. */
#pragma once

#include "analyze/model/diagnostic.h"
#include "view/common/json_writer.h"

/* Writes a string with its controls and invalid bytes spelt out, as the text report has them. NULL is null. */
void html_write_text(struct json *json, const char *key, const char *text);

/* Opens the data's object, and writes what every kind of page has. */
void html_data_open(struct json *json, const char *key, const char *page, const struct diagnostic *diagnostics,
                    size_t count);

/* Appends the whole page. Its data is packed, so nothing in it can be taken for markup. */
void html_page_add(struct buffer *out, struct bytes json);
