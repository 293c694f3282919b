/* The limit on the strings of a recording. Agents include this header, so it stands alone. */
#pragma once

/* A writer cuts a longer string, and a reader refuses one. */
enum { NAME_LENGTH_LIMIT = 64 << 10 };
