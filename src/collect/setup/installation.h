/* Tells how this hotasm came to be where it is, so that advice fits its user. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* Returns true if hotasm-jmh.jar unpacked this hotasm. It is then on nobody's PATH. */
bool installation_is_from_jar(void);

/* Returns what to do about a file of hotasm's own that is missing. */
const char *installation_repair_advice(void);

/* Appends the word that runs this hotasm in a shell. */
void installation_add_command(struct buffer *out);
