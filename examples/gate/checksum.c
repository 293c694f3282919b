/* Computes Adler-32 checksums of one buffer. docs/guides/regression-gate.md makes it slower, and catches that. */
#include <hotasm.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 65536, ROUNDS = 2000, MODULUS = 65521 };

/* The sums cannot overflow within a block, so they are reduced only at its end. */
enum { BLOCK = 4096 };

__attribute__((noinline)) uint32_t checksum(const unsigned char *data)
{
    uint32_t low = 1, high = 0;

    for (size_t start = 0; start < SIZE; start += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            low += data[start + i];
            high += low;
        }
        low %= MODULUS;
        high %= MODULUS;
    }
    return high << 16 | low;
}

int main(void)
{
    static unsigned char data[SIZE];
    uint32_t combined = 0;

    for (size_t i = 0; i < SIZE; i++)
        data[i] = (unsigned char)rand();
    hotasm_begin("checksum");
    for (int round = 0; round < ROUNDS; round++) {
        data[round]++;
        combined ^= checksum(data);
    }
    hotasm_end_ops("checksum", ROUNDS);
    printf("%08x\n", combined);
    return 0;
}
