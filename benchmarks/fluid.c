/* Times qgptables.h against a plain multilinear reader of music-4d. fluid.py builds and runs it.
 * Usage: fluid FOLDER CELLS..., where each file of cells holds rows of four doubles. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "qgptables.h"

#define MOST_CELLS 4000000
#define HBARC 0.19733
enum { FIELDS = 6, HEADER = 12, REPEATS = 15 };

typedef double Reader(const double cell[4]);

static qgp_table *table;
static float *fields[FIELDS]; /* T, mu_B, mu_Q, mu_S, p and cs, each after its header */
static double origin[4], per_step[4];
static int size[4]; /* along mu_B~, mu_Q~, mu_S~ and T~ */
static double cells[MOST_CELLS][4];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void open_plain(const char *folder) {
    const char *names[FIELDS] = {"t", "mub", "muq", "mus", "p", "cs"};
    for (int k = 0; k < FIELDS; k++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/EOS/neos4D/neos4d_%s_b.dat", folder, names[k]);
        FILE *file = fopen(path, "rb");
        fseek(file, 0, SEEK_END);
        const size_t bytes = (size_t)ftell(file);
        rewind(file);
        fields[k] = malloc(bytes);
        if (fread(fields[k], 1, bytes, file) != bytes) exit(1);
        fclose(file);
    }
    for (int i = 0; i < 4; i++) {
        origin[i] = fields[0][i];
        per_step[i] = 1 / fields[0][4 + i];
        size[i] = (int)fields[0][8 + i] + 1;
    }
}

/* Each reader returns the sum of its answers, so that the compiler keeps them all. */
static double plain(const double cell[4]) {
    const double cube = HBARC * HBARC * HBARC, b = cell[1], q = cell[2], s = cell[3];
    const double t2 = sqrt(12 * cell[0] * cube / (19 * 9.869604401089358)), scale = cube / t2;
    const double tilde[4] = {scale * (5 * b - q + 2 * s), scale * (2 * q - b - s),
                             scale * (2 * b - q + 2 * s), sqrt(t2)};
    double weights[16] = {1}, sums[FIELDS] = {0};
    size_t nodes[16] = {HEADER}, stride = 1;
    for (int i = 0, count = 1; i < 4; stride *= (size_t)size[i++], count *= 2) {
        const double place = qgp_clip((tilde[i] - origin[i]) * per_step[i], 0, size[i] - 1.000001);
        const int below = (int)place;
        for (int j = 0; j < count; j++) {
            nodes[j] += (size_t)below * stride;
            nodes[count + j] = nodes[j] + stride;
            weights[count + j] = weights[j] * (place - below);
            weights[j] -= weights[count + j];
        }
    }
    for (int j = 0; j < 16; j++)
        for (int k = 0; k < FIELDS; k++) sums[k] += weights[j] * fields[k][nodes[j]];
    const double entropy = (cell[0] + sums[4] - sums[1] * b - sums[2] * q - sums[3] * s) / sums[0];
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + entropy + sums[5] * sums[5];
}

static double state(const double cell[4]) {
    const qgp_state x = qgp_state_at(table, cell[0], cell[1], cell[2], cell[3]);
    return x.temperature + x.mu_b + x.mu_q + x.mu_s + x.pressure + x.entropy_density + x.cs2;
}

static double transport(const double cell[4]) {
    return qgp_transport_at(table, cell[0], cell[1], cell[2], cell[3]).eta_over_s;
}

static double seconds_per_cell(Reader *volatile reader, size_t count) {
    const double start = now();
    double sum = 0;
    for (size_t n = 0; n < count; n++) sum += reader(cells[n]);
    return isfinite(sum) ? (now() - start) / (double)count : INFINITY;
}

int main(int count, char **words) {
    char path[4096];
    snprintf(path, sizeof path, "%s/fluid.nc", words[1]);
    const double start = now();
    if (!(table = qgp_open(path, NULL, 0))) return 1;
    const double between = now();
    open_plain(words[1]);
    printf("%g %g\n", between - start, now() - between);
    for (int i = 2; i < count; i++) {
        FILE *file = fopen(words[i], "rb");
        const size_t rows = fread(cells, sizeof cells[0], MOST_CELLS, file);
        fclose(file);
        Reader *readers[3] = {plain, state, transport};
        double best[3] = {INFINITY, INFINITY, INFINITY};
        for (int turn = 0; turn < 3 * REPEATS; turn++)
            best[turn % 3] = fmin(best[turn % 3], seconds_per_cell(readers[turn % 3], rows));
        printf("%g %g %g\n", best[0], best[1], best[2]);
    }
    return 0;
}
