/* Calls one kernel some number of times on a 19x19 board, and prints a checksum of its result.
   Usage: instructions 128|none legal|area|planes CALLS CELLS, where CELLS has an X, an O or a dot for each point. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/table.h"

enum { SIDE = 19, AREA = SIDE * SIDE, PADDED = 448, CHANNELS = 17 };

int main(int count, char **words) {
    static uint8_t cells[PADDED], out[CHANNELS * PADDED];
    const uint8_t *sources[] = {cells};
    pn_channel channels[CHANNELS];
    if (count != 5 || strlen(words[4]) != AREA) return 2;
    const pn_kernels *kernels = words[1][0] == '1' ? pn_simd128_kernels() : pn_words_kernels();
    for (int point = 0; point < AREA; point++) cells[point] = (words[4][point] == 'X') - (words[4][point] == 'O');
    for (int number = 0; number < CHANNELS; number++) channels[number] = (pn_channel){1, 0, number % 8, 0};

    unsigned checksum = 0;
    for (int calls = atoi(words[3]); calls > 0; calls--) {
        if (words[2][0] == 'l') checksum = kernels->legal_points(cells, SIDE, SIDE, 1, 2, out);
        else if (words[2][0] == 'a') checksum = kernels->area(cells, SIDE, SIDE, SIDE, NULL);
        else kernels->write_channels_first(out, sources, channels, CHANNELS, AREA);
    }
    for (int at = 0; at < (words[2][0] == 'p' ? CHANNELS * AREA : AREA); at++) checksum = (31 * checksum) + out[at];
    printf("%u\n", checksum);
    return 0;
}
