/* Passes each pixel through a hook that a link could replace, or through the same code as a static function. */
/* held out */
#include "trial.h"

enum { COUNT = 8192 };
static unsigned char pixels[COUNT], shown[COUNT];

int adjust(int pixel);

__attribute__((weak)) int adjust(int pixel)
{
    return 255 - pixel;
}

static int own_adjust(int pixel)
{
    return 255 - pixel;
}

OPERATION slow(void)
{
    for (int i = 0; i < COUNT; i++)
        shown[i] = (unsigned char)adjust(pixels[i]); /* finding: not-inlined */
    return shown[7];
}

OPERATION mended(void)
{
    for (int i = 0; i < COUNT; i++)
        shown[i] = (unsigned char)own_adjust(pixels[i]);
    return shown[7];
}

int main(int count, char **arguments)
{
    for (int i = 0; i < COUNT; i++)
        pixels[i] = (unsigned char)trial_random();
    return trial_run(arguments, slow, mended);
}
