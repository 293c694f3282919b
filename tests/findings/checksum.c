/* Computes a CRC byte by byte, or those of four buffers at once. */
#include "trial.h"

enum { SIZE = 4096 }; /* held out */
uint32_t table[256];
unsigned char buffers[4][SIZE];

#define STEP(crc, byte) (table[((crc) ^ (byte)) & 255] ^ (crc) >> 8)

OPERATION slow(void)
{
    uint32_t all = 0;
    for (int buffer = 0; buffer < 4; buffer++) {
        uint32_t crc = ~0u;
        for (int i = 0; i < SIZE; i++)
            crc = STEP(crc, buffers[buffer][i]); /* finding: dependency-chain */
        all ^= crc;
    }
    return all;
}

OPERATION mended(void)
{
    uint32_t a = ~0u, b = ~0u, c = ~0u, d = ~0u;
    for (int i = 0; i < SIZE; i++) {
        a = STEP(a, buffers[0][i]);
        b = STEP(b, buffers[1][i]);
        c = STEP(c, buffers[2][i]);
        d = STEP(d, buffers[3][i]);
    }
    return a ^ b ^ c ^ d;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < 256; i++)
        table[i] = trial_random();
    return trial_run(arguments, slow, mended);
}
