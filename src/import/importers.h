/* The table of the formats that can be imported. To add one, write a struct importer and list it in importers.c. */
#pragma once

#include "import/common/importer.h"

/*
 * Finds the importer that recognises the file, and consumes nothing that the importer needs. If there is none, the
 * error lists the known formats.
 */
struct error *importers_find(struct input *input, const struct importer **importer);
