/* Text that hotasm's hsdis plug-in holds and no other does. */
#pragma once

#define HSDIS_MARK "hsdis by hotasm"
