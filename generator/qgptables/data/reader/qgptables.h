/* Reads fluid.nc, which `qgptables export fluid` writes. C99 or C++; link with -lnetcdf -lm.
 *
 *     char error[256];
 *     qgp_table *table = qgp_open("fluid.nc", error, sizeof error);
 *     if (!table) { puts(error); return 1; }
 *     qgp_state state = qgp_state_at(table, e, n_b, n_q, n_s);
 *     qgp_transport transport = qgp_transport_at(table, e, n_b, n_q, n_s);
 *     qgp_close(table);
 *
 * e and p are in GeV/fm^3, s and the net densities in fm^-3, T and mu in GeV, and times in fm.
 * Every finite cell with e >= 0 gets an answer. Any other gets NaN, and status 2.
 * Matter with n_s = 0 and n_q = 0.4 n_b takes a faster path.
 *
 * Any number of threads may look up in one table, and no look-up allocates. Open files in one
 * thread at a time, as libnetcdf needs. Any number of source files may include this header.
 *
 * It is part of qgptables, and has its MIT licence.
 */
#ifndef QGPTABLES_H
#define QGPTABLES_H

#include <math.h>
#include <netcdf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A weak definition may stand in many object files, and Fortran can link to it. */
#ifndef QGP_API
#if defined(__GNUC__) && !defined(_WIN32)
#define QGP_API __attribute__((weak))
#else
#define QGP_API static inline
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct qgp_table qgp_table;

/* status is 0 where data test the model, and 1 where it predicts. It is 2 where the values may be
 * a continuation, which keeps a code running but is not QCD. */
typedef struct {
    double temperature, mu_b, mu_q, mu_s, pressure, entropy_density, cs2;
    int status;
} qgp_state;

/* Each diffusion coefficient kappa and each susceptibility chi is over T^2. status is 1 or 2.
 * Take eta and zeta from their ratios to e + p. The s of the other two is the quasi-particles'
 * own, which in a dense hadron gas is not that of qgp_state. */
typedef struct {
    double eta_over_s, zeta_over_s, eta_t_over_enthalpy, zeta_t_over_enthalpy, sigma_over_t;
    double tau_shear, tau_bulk, tau_diffusion;
    double kappa_bb, kappa_qq, kappa_ss, kappa_bq, kappa_bs, kappa_qs;
    double chi_bb, chi_qq, chi_ss, chi_bq, chi_bs, chi_qs;
    int status;
} qgp_transport;

/* On failure it returns NULL, and puts the cause into `error`, unless that is NULL. */
QGP_API qgp_table *qgp_open(const char *path, char *error, size_t error_size);
QGP_API qgp_state qgp_state_at(const qgp_table *, double e, double n_b, double n_q, double n_s);
QGP_API qgp_transport qgp_transport_at(const qgp_table *, double e, double n_b, double n_q,
                                       double n_s);
QGP_API void qgp_close(qgp_table *);

/* The rest is private. The file's attributes `axes` and `interpolation` describe what it does. */

#ifdef __GNUC__
#define QGP_INLINE static inline __attribute__((always_inline))
#else
#define QGP_INLINE static inline
#endif

#define QGP_LAYOUT "1"
#define QGP_LEAST_HEAT 0.05 /* T s/(e + p) */
#define QGP_NEUTRAL 1e-6    /* other charges up to this share of n_b are rounding */
#define QGP_LEAST_SHAPE 1e-6
#define QGP_MOST_CORRELATION 0.9999
#define QGP_LEAST_E 1e-200
#define QGP_HUGE 1e18   /* under 2^60 */
#define QGP_LOW_BITS 45 /* of a double, which leaves 128 samples to each factor of 2 */
#define QGP_SAMPLE_STEP ((uint64_t)1 << QGP_LOW_BITS)
#define QGP_FIRST_SAMPLE ((1023 - 60) * 128)
#define QGP_SAMPLES (120 * 128 + 1)
#define QGP_LONGEST_AXIS 256
#define QGP_MOST_NODES 10000000
#define QGP_NO_REACH 1e29
enum { QGP_FAR = 4, QGP_SHAPES = 6, QGP_FIRST_TIME = 5, QGP_SCALARS = 8, QGP_COEFFICIENTS = 20 };

typedef struct {
    size_t size[4]; /* along x_e, x_b, x_q and x_s */
    size_t width;   /* numbers at each node */
    float *numbers; /* first the values, then the spline's coefficients */
} qgp_grid;

struct qgp_table {
    double first[4], last[4]; /* nodes of each axis */
    double energies[QGP_LONGEST_AXIS], charge_per_baryon;
    double log_weight[3], per_knee[3], cold_weight[3], hot_weight[3];
    size_t neutral_node; /* the index of x_q = x_s = 0, among the nodes of those two axes */
    qgp_grid state, neutral, transport, reach;
    signed char *status;                           /* QGP_FAR where a node has no reach */
    float x_e[QGP_SAMPLES], arcsines[QGP_SAMPLES]; /* for qgp_sampled */
};

typedef struct {
    double x[4];     /* within the axes */
    double sign;     /* -1 if its antimatter is looked up, and 0 without any charge */
    double root;     /* e^(1/4) */
    double y[3];     /* n/e of what is looked up */
    int is_neutral;
} qgp_cell;

/* Looking up */

/* It gives `low` for a NaN. */
static inline double qgp_clip(double x, double low, double high) {
    x = x > low ? x : low;
    return x < high ? x : high;
}

/* A smooth function of a positive number, from samples that are indexed by that number's leading
 * bits. It is good to 1e-5, and several times as fast as a logarithm. */
QGP_INLINE double qgp_sampled(const float *samples, double x) {
    uint64_t bits;
    x = qgp_clip(x, 1 / QGP_HUGE, QGP_HUGE);
    memcpy(&bits, &x, sizeof bits);
    samples += (bits >> QGP_LOW_BITS) - QGP_FIRST_SAMPLE;
    bits &= QGP_SAMPLE_STEP - 1;
    return samples[0] + (samples[1] - samples[0]) * ((double)(int64_t)bits / QGP_SAMPLE_STEP);
}

/* By its bits, since -ffast-math would remove a test by isfinite. */
static inline int qgp_is_finite(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (bits >> 52 & 0x7ff) != 0x7ff;
}

static inline int qgp_is_cell(double e, double n_b, double n_q, double n_s) {
    const int has_charges = qgp_is_finite(n_b) && qgp_is_finite(n_q) && qgp_is_finite(n_s);
    return has_charges && qgp_is_finite(e) && e >= 0;
}

QGP_INLINE double qgp_charge_x(const qgp_table *t, int axis, double y, double root) {
    const double arcsine = qgp_sampled(t->arcsines, fabs(y) * t->per_knee[axis]);
    const double weight = t->cold_weight[axis] + t->hot_weight[axis] * root;
    return copysign(t->log_weight[axis] * arcsine, y) + weight * y;
}

QGP_INLINE qgp_cell qgp_locate(const qgp_table *t, double e, double n_b, double n_q, double n_s) {
    const double per_e = (n_b < 0 ? -1 : 1) / (e > QGP_LEAST_E ? e : QGP_LEAST_E);
    qgp_cell cell;
    double *const x = cell.x, excess;
    cell.sign = n_b < 0 ? -1 : n_b != 0 || n_q != 0 || n_s != 0;
    cell.root = sqrt(sqrt(e));
    cell.y[0] = qgp_clip(n_b * per_e, 0, QGP_HUGE);
    cell.y[1] = qgp_clip(n_q * per_e, -QGP_HUGE, QGP_HUGE);
    cell.y[2] = qgp_clip(n_s * per_e, -QGP_HUGE, QGP_HUGE);
    excess = cell.y[1] - t->charge_per_baryon * cell.y[0];
    cell.is_neutral = fabs(excess) + fabs(cell.y[2]) <= QGP_NEUTRAL * cell.y[0];

    x[0] = qgp_clip(qgp_sampled(t->x_e, e), t->first[0], t->last[0]);
    x[1] = qgp_charge_x(t, 0, cell.y[0], cell.root);
    x[2] = cell.is_neutral ? 0 : qgp_charge_x(t, 1, excess, cell.root);
    x[3] = cell.is_neutral ? 0 : qgp_charge_x(t, 2, cell.y[2], cell.root);
    if (!(x[1] <= t->last[1] && fabs(x[2]) <= t->last[2] && fabs(x[3]) <= t->last[3])) {
        double overload = 1;
        int i;
        for (i = 1; i < 4; i++) overload = fmax(overload, fabs(x[i]) / t->last[i]);
        for (i = 1; i < 4; i++) x[i] = qgp_clip(x[i] / overload, t->first[i], t->last[i]);
    }
    return cell;
}

/* Returns the first of the three nodes that count at this place, and gives their weights. */
QGP_INLINE size_t qgp_weights(double place, size_t size, float weights[3]) {
    const int nearest = (int)(place + 0.5), last = (int)size - 2;
    const int middle = nearest < 1 ? 1 : nearest > last ? last : nearest;
    const float offset = (float)(place - middle);
    weights[0] = 0.5f * (0.5f - offset) * (0.5f - offset);
    weights[1] = 0.75f - offset * offset;
    weights[2] = 0.5f * (0.5f + offset) * (0.5f + offset);
    return (size_t)(middle - 1);
}

/* Compilers use vector instructions for a loop over a multiple of four numbers. */
#define QGP_PADDED(count) (((count) + 3) / 4 * 4)

QGP_INLINE float qgp_sum(const float *first, size_t step, const float weights[3]) {
    return weights[0] * first[0] + weights[1] * first[step] + weights[2] * first[2 * step];
}

QGP_INLINE float qgp_sum_square(const float *first, size_t step, const float weights[3],
                                size_t inner_step, const float inner_weights[3]) {
    return weights[0] * qgp_sum(first, inner_step, inner_weights) +
           weights[1] * qgp_sum(first + step, inner_step, inner_weights) +
           weights[2] * qgp_sum(first + 2 * step, inner_step, inner_weights);
}

/* `spacing` is that of the nodes of x_b and x_q. */
QGP_INLINE void qgp_spline(const qgp_table *t, const qgp_grid *grid, size_t width, double spacing,
                           const double x[4], float *values) {
    const size_t step_q = grid->size[3] * width;
    const size_t step_b = grid->size[2] * step_q;
    const size_t step_e = grid->size[1] * step_b;
    float along_e[3], along_b[3], along_q[3], along_s[3], run[3 * QGP_COEFFICIENTS];
    const float *first = grid->numbers;
    size_t k;
    first += step_e * qgp_weights(x[0] - t->first[0], grid->size[0], along_e);
    first += step_b * qgp_weights((x[1] - t->first[1]) / spacing, grid->size[1], along_b);
    first += step_q * qgp_weights((x[2] - t->first[2]) / spacing, grid->size[2], along_q);
    first += width * qgp_weights(x[3] - t->first[3], grid->size[3], along_s);
    /* The three nodes along x_s lie side by side, and are summed together as one run. */
    for (k = 0; k < QGP_PADDED(3 * width); k++) {
        const float *below = first + k, *at = below + step_e, *above = at + step_e;
        run[k] = along_e[0] * qgp_sum_square(below, step_b, along_b, step_q, along_q) +
                 along_e[1] * qgp_sum_square(at, step_b, along_b, step_q, along_q) +
                 along_e[2] * qgp_sum_square(above, step_b, along_b, step_q, along_q);
    }
    for (k = 0; k < width; k++) values[k] = qgp_sum(run + k, width, along_s);
}

QGP_INLINE void qgp_neutral_spline(const qgp_table *t, const double x[4], float *values) {
    const size_t *const size = t->neutral.size, step_e = size[1] * QGP_SHAPES;
    float along_e[3], along_b[3];
    const float *first = t->neutral.numbers;
    size_t k;
    first += step_e * qgp_weights(x[0] - t->first[0], size[0], along_e);
    first += QGP_SHAPES * qgp_weights(x[1] - t->first[1], size[1], along_b);
    for (k = 0; k < QGP_PADDED(QGP_SHAPES); k++)
        values[k] = qgp_sum_square(first + k, step_e, along_e, QGP_SHAPES, along_b);
}

/* Returns the index of the node at or below x, and gives the step to the one at or above. */
QGP_INLINE size_t qgp_around(const qgp_table *t, int axis, double x, size_t stride, size_t *step) {
    const double place = x - t->first[axis];
    const int below = (int)place;
    *step = place > below ? stride : 0;
    return (size_t)below * stride;
}

/* Whether a cell that has nodes on both sides of the domain's edge lies inside it. */
static inline int qgp_is_inside(const qgp_table *t, const double x[4], size_t first_node,
                                const size_t steps[4]) {
    double shares[4], reach = 0;
    int i, corner;
    for (i = 0; i < 4; i++) shares[i] = x[i] - t->first[i] - (int)(x[i] - t->first[i]);
    for (corner = 0; corner < 16; corner++) {
        double weight = 1;
        size_t node = first_node;
        for (i = 0; i < 4; i++) {
            weight *= corner >> i & 1 ? shares[i] : 1 - shares[i];
            node += corner >> i & 1 ? steps[i] : 0;
        }
        reach += weight * t->reach.numbers[node];
    }
    return reach <= 1;
}

QGP_INLINE int qgp_joined(const signed char *flags, size_t step, size_t other_step) {
    return flags[0] | flags[step] | flags[other_step] | flags[step + other_step];
}

/* It follows from the flags of all nodes around the cell, joined bit by bit. */
QGP_INLINE int qgp_status(const qgp_table *t, const qgp_cell *cell) {
    const size_t *const size = t->state.size, line = size[3], plane = size[2] * line;
    size_t e, b, q = 0, s = 0; /* the steps */
    size_t node = qgp_around(t, 0, cell->x[0], size[1] * plane, &e) +
                  qgp_around(t, 1, cell->x[1], plane, &b);
    int worst;
    if (cell->is_neutral) {
        node += t->neutral_node;
        worst = qgp_joined(t->status + node, e, b);
    } else {
        const signed char *c;
        node += qgp_around(t, 2, cell->x[2], line, &q) + qgp_around(t, 3, cell->x[3], 1, &s);
        c = t->status + node;
        worst = qgp_joined(c, e, b) | qgp_joined(c + s, e, b) | qgp_joined(c + q, e, b) |
                qgp_joined(c + q + s, e, b);
    }
    if (worst >= 2 && worst < QGP_FAR) {
        const size_t steps[4] = {e, b, q, s};
        return qgp_is_inside(t, cell->x, node, steps) ? 1 : 2;
    }
    return worst < 2 ? worst : 2;
}

QGP_API qgp_state qgp_state_at(const qgp_table *t, double e, double n_b, double n_q, double n_s) {
    qgp_state state = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, 2};
    float shapes[QGP_PADDED(QGP_SHAPES)];
    double t_scaled, ratio, mu_n, most_mu_n, mu_scale;
    qgp_cell cell;
    if (!qgp_is_cell(e, n_b, n_q, n_s)) return state;
    cell = qgp_locate(t, e, n_b, n_q, n_s);
    if (cell.is_neutral) qgp_neutral_spline(t, cell.x, shapes);
    else qgp_spline(t, &t->state, QGP_SHAPES, 1, cell.x, shapes);

    t_scaled = sqrt(shapes[0] > QGP_LEAST_SHAPE ? shapes[0] : QGP_LEAST_SHAPE);
    ratio = qgp_clip(shapes[4], QGP_LEAST_SHAPE, 1);
    mu_n = cell.root * (shapes[1] * cell.y[0] + shapes[2] * cell.y[1] + shapes[3] * cell.y[2]);
    most_mu_n = (1 - QGP_LEAST_HEAT) * (1 + ratio); /* this and mu_n are over e */
    mu_scale = cell.sign * cell.root;
    if (fabs(mu_n) > most_mu_n) {
        mu_scale *= most_mu_n / fabs(mu_n);
        mu_n = copysign(most_mu_n, mu_n);
    }
    state.temperature = t_scaled * cell.root;
    state.mu_b = mu_scale * shapes[1];
    state.mu_q = mu_scale * shapes[2];
    state.mu_s = mu_scale * shapes[3];
    state.pressure = ratio * e;
    state.entropy_density = (1 + ratio - mu_n) * cell.root * cell.root * cell.root / t_scaled;
    state.cs2 = qgp_clip(shapes[5], QGP_LEAST_SHAPE, 1);
    state.status = qgp_status(t, &cell);
    return state;
}

static inline double qgp_correlation(double x) {
    return qgp_clip(x, -QGP_MOST_CORRELATION, QGP_MOST_CORRELATION);
}

/* From the logarithms of the diagonal and three correlations to bb, qq, ss, bq, bs and qs. */
static inline void qgp_plain_matrix(double m[6]) {
    const double b = exp(m[0] / 2), q = exp(m[1] / 2), s = exp(m[2] / 2);
    const double with_q = qgp_correlation(m[3]), with_s = qgp_correlation(m[4]);
    const double rest = sqrt((1 - with_q * with_q) * (1 - with_s * with_s));
    const double q_with_s = with_q * with_s + qgp_correlation(m[5]) * rest;
    const double plain[6] = {b * b, q * q, s * s, with_q * b * q, with_s * b * s, q_with_s * q * s};
    memcpy(m, plain, sizeof plain);
}

QGP_API qgp_transport qgp_transport_at(const qgp_table *t, double e, double n_b, double n_q,
                                       double n_s) {
    double values[QGP_COEFFICIENTS];
    qgp_transport transport;
    int k;
    for (k = 0; k < QGP_COEFFICIENTS; k++) values[k] = NAN;
    transport.status = 2;
    if (qgp_is_cell(e, n_b, n_q, n_s)) {
        float smooth[QGP_COEFFICIENTS];
        const double root = sqrt(sqrt(e > QGP_LEAST_E ? e : QGP_LEAST_E));
        const qgp_cell cell = qgp_locate(t, e, n_b, n_q, n_s);
        transport.status = qgp_status(t, &cell) == 2 ? 2 : 1;
        qgp_spline(t, &t->transport, QGP_COEFFICIENTS, 2, cell.x, smooth);
        for (k = 0; k < QGP_SCALARS; k++) values[k] = expf(smooth[k]);
        for (; k < QGP_COEFFICIENTS; k++) values[k] = smooth[k];
        for (k = QGP_FIRST_TIME; k < QGP_SCALARS; k++) values[k] /= root;
        for (k = QGP_SCALARS; k < QGP_COEFFICIENTS; k += 6) qgp_plain_matrix(values + k);
    }
    memcpy(&transport, values, sizeof values);
    return transport;
}

/* Opening. A function that returns an int gives 0 if it fails. */

static const char qgp_axes[4][4] = {"x_e", "x_b", "x_q", "x_s"};

static inline size_t qgp_nodes(const qgp_grid *grid) {
    return grid->size[0] * grid->size[1] * grid->size[2] * grid->size[3];
}

/* The spare node is for the last run, which reads a little past its end. */
static inline int qgp_allocate(qgp_grid *grid, size_t width) {
    grid->width = width;
    grid->numbers = (float *)calloc(qgp_nodes(grid) + 1, width * sizeof(float));
    return grid->numbers != NULL;
}

static inline void qgp_mix(float *target, float keep, const float *other, float take, size_t n) {
    size_t k;
    for (k = 0; k < n; k++) target[k] = keep * target[k] + take * other[k];
}

/* Turns n values into coefficients, in `step` neighbouring lines at once. Inside, a value is
 * (c[i-1] + 6 c[i] + c[i+1])/8. At an end, its step to the next is that of the coefficients. */
static inline void qgp_fit_lines(float *v, size_t n, size_t step) {
    float upper[QGP_LONGEST_AXIS];
    size_t i;
    qgp_mix(v, 1, v + step, -1, step);
    qgp_mix(v + (n - 1) * step, 1, v + (n - 2) * step, -1, step);
    upper[0] = -1;
    for (i = 1; i < n - 1; i++) {
        upper[i] = 1 / (6 - upper[i - 1]);
        qgp_mix(v + i * step, 8 * upper[i], v + (i - 1) * step, -upper[i], step);
    }
    qgp_mix(v + i * step, 1 / (1 + upper[i - 1]), v + (i - 1) * step, 1 / (1 + upper[i - 1]), step);
    for (; i > 0; i--) qgp_mix(v + (i - 1) * step, 1, v + i * step, -upper[i - 1], step);
}

static inline int qgp_fit(qgp_grid *grid) {
    const size_t count = qgp_nodes(grid) * grid->width;
    size_t step = count, start, dim;
    for (dim = 0; dim < 4; dim++) {
        const size_t n = grid->size[dim];
        step /= n;
        for (start = 0; n > 1 && start < count; start += n * step)
            qgp_fit_lines(grid->numbers + start, n, step);
    }
    for (start = 0; start < count; start++)
        if (!qgp_is_finite(grid->numbers[start])) return 0;
    return 1;
}

/* Returns how many numbers a variable has, or 0, and gives its id. */
static inline size_t qgp_count(int file, const char *name, int *id) {
    int dims[NC_MAX_VAR_DIMS], rank;
    size_t count = 1, size;
    if (nc_inq_varid(file, name, id)) return 0;
    if (nc_inq_var(file, *id, NULL, NULL, &rank, dims, NULL)) return 0;
    while (rank--) {
        if (nc_inq_dimlen(file, dims[rank], &size) || size > QGP_MOST_NODES) return 0;
        if ((count *= size) > QGP_MOST_NODES) return 0;
    }
    return count;
}

static inline int qgp_read(int file, const char *name, size_t count, double *numbers) {
    int id;
    if (qgp_count(file, name, &id) != count || nc_get_var_double(file, id, numbers)) return 0;
    while (count--)
        if (!qgp_is_finite(numbers[count])) return 0;
    return 1;
}

/* Whether a variable is a grid of so many nodes, with its axes in their order. */
static inline int qgp_is_grid(int file, const char *name, size_t nodes, int *id) {
    char axis[NC_MAX_NAME + 1];
    int dims[NC_MAX_VAR_DIMS], rank, i;
    if (qgp_count(file, name, id) != nodes) return 0;
    if (nc_inq_var(file, *id, NULL, NULL, &rank, dims, NULL) || rank != 5) return 0;
    for (i = 0; i < 4; i++)
        if (nc_inq_dimname(file, dims[1 + i], axis) || strncmp(axis, qgp_axes[i], 3)) return 0;
    return 1;
}

static inline int qgp_read_axes(int file, qgp_table *t) {
    double nodes[QGP_LONGEST_AXIS], centre, width, weight, knee[3];
    int i, id;
    for (i = 0; i < 4; i++) {
        const size_t n = qgp_count(file, qgp_axes[i], &id);
        if (n < 5 || n > QGP_LONGEST_AXIS || (i > 0 && n % 2 == 0)) return 0;
        if (!qgp_read(file, qgp_axes[i], n, nodes)) return 0;
        if (nodes[0] > 0 || nodes[0] + (double)(n - 1) <= 0) return 0; /* each holds x = 0 */
        t->first[i] = nodes[0];
        t->last[i] = nodes[0] + (double)(n - 1);
        t->state.size[i] = t->reach.size[i] = n;
        t->neutral.size[i] = i < 2 ? n : 1;
        t->transport.size[i] = i == 1 || i == 2 ? (n + 1) / 2 : n;
    }
    if (!qgp_read(file, "energy_centre", 1, &centre) ||
        !qgp_read(file, "energy_width", 1, &width) ||
        !qgp_read(file, "energy_weight", 1, &weight) ||
        !qgp_read(file, "knee", 3, knee))
        return 0;
    if (centre <= 0 || width <= 0 || knee[0] <= 0 || knee[1] <= 0 || knee[2] <= 0) return 0;
    for (i = 0; i < QGP_SAMPLES; i++) {
        const uint64_t bits = (uint64_t)(QGP_FIRST_SAMPLE + i) << QGP_LOW_BITS;
        double number;
        memcpy(&number, &bits, sizeof number);
        t->x_e[i] = (float)(weight * asinh(log(number / centre) / width));
        t->arcsines[i] = (float)asinh(number);
    }
    for (i = 0; i < 3; i++) t->per_knee[i] = 1 / knee[i];
    return qgp_nodes(&t->state) <= QGP_MOST_NODES &&
           qgp_read(file, "charge_per_baryon", 1, &t->charge_per_baryon) &&
           qgp_read(file, "log_weight", 3, t->log_weight) &&
           qgp_read(file, "cold_weight", 3, t->cold_weight) &&
           qgp_read(file, "hot_weight", 3, t->hot_weight);
}

static inline int qgp_read_grid(int file, qgp_grid *grid, const char *const *names, size_t width) {
    const size_t nodes = qgp_nodes(grid);
    float *field = (float *)malloc(nodes * sizeof(float));
    int id, is_read = field && qgp_allocate(grid, width);
    size_t k, node;
    for (k = 0; is_read && k < width; k++) {
        is_read = qgp_is_grid(file, names[k], nodes, &id) && !nc_get_var_float(file, id, field);
        for (node = 0; is_read && node < nodes; node++) {
            grid->numbers[node * width + k] = field[node];
            is_read = field[node] != NC_FILL_FLOAT;
        }
    }
    free(field);
    return is_read;
}

static inline int qgp_read_state(int file, qgp_table *t) {
    static const char *const names[] = {"temperature", "mu_b", "mu_q", "mu_s", "pressure", "cs2"};
    const size_t *size = t->state.size, per_line = size[2] * size[3];
    size_t line, node, k;
    if (!qgp_read(file, "node_energy", size[0], t->energies)) return 0;
    if (!qgp_read_grid(file, &t->state, names, QGP_SHAPES)) return 0;
    if (!qgp_allocate(&t->neutral, QGP_SHAPES)) return 0;
    t->neutral_node = (size_t)-t->first[2] * size[3] + (size_t)-t->first[3];
    for (line = 0; line < size[0] * size[1]; line++) {
        const double e = t->energies[line / size[1]], per_root = 1 / sqrt(sqrt(e));
        float *const first = t->state.numbers + line * per_line * QGP_SHAPES;
        for (node = 0; node < per_line; node++) {
            float *const shapes = first + node * QGP_SHAPES;
            for (k = 0; k < 4; k++) shapes[k] = (float)(shapes[k] * per_root);
            shapes[0] *= shapes[0];
            shapes[4] = (float)(shapes[4] / e);
        }
        memcpy(t->neutral.numbers + line * QGP_SHAPES, first + t->neutral_node * QGP_SHAPES,
               QGP_SHAPES * sizeof(float));
    }
    return qgp_fit(&t->state) && qgp_fit(&t->neutral);
}

/* The inverse of qgp_plain_matrix. */
static inline void qgp_smooth_matrix(float m[6]) {
    const double b = sqrt((double)m[0]), q = sqrt((double)m[1]), s = sqrt((double)m[2]);
    const double with_q = qgp_correlation(m[3] / (b * q)), with_s = qgp_correlation(m[4] / (b * s));
    const double rest = sqrt((1 - with_q * with_q) * (1 - with_s * with_s));
    int k;
    for (k = 0; k < 3; k++) m[k] = logf(m[k]);
    m[3] = (float)with_q;
    m[4] = (float)with_s;
    m[5] = (float)qgp_correlation((m[5] / (q * s) - with_q * with_s) / rest);
}

static inline int qgp_read_transport(int file, qgp_table *t) {
    static const char *const names[] = {
        "eta_over_s", "zeta_over_s", "eta_t_over_enthalpy", "zeta_t_over_enthalpy", "sigma_over_t",
        "tau_shear", "tau_bulk", "tau_diffusion",
        "kappa_bb", "kappa_qq", "kappa_ss", "kappa_bq", "kappa_bs", "kappa_qs",
        "chi_bb", "chi_qq", "chi_ss", "chi_bq", "chi_bs", "chi_qs"};
    const size_t per_row = qgp_nodes(&t->transport) / t->transport.size[0];
    size_t node, k;
    if (!qgp_read_grid(file, &t->transport, names, QGP_COEFFICIENTS)) return 0;
    for (node = 0; node < qgp_nodes(&t->transport); node++) {
        float *const values = t->transport.numbers + node * QGP_COEFFICIENTS;
        const float root = (float)sqrt(sqrt(t->energies[node / per_row]));
        for (k = QGP_FIRST_TIME; k < QGP_SCALARS; k++) values[k] *= root;
        for (k = 0; k < QGP_SCALARS; k++) values[k] = logf(values[k]);
        for (; k < QGP_COEFFICIENTS; k += 6) qgp_smooth_matrix(values + k);
    }
    return qgp_fit(&t->transport);
}

static inline int qgp_read_status(int file, qgp_table *t) {
    static const char *const names[] = {"reach"};
    const size_t nodes = qgp_nodes(&t->state);
    size_t node;
    int id;
    t->status = (signed char *)malloc(nodes);
    if (!t->status || !qgp_is_grid(file, "status", nodes, &id)) return 0;
    if (nc_get_var_schar(file, id, t->status)) return 0;
    if (!qgp_read_grid(file, &t->reach, names, 1)) return 0;
    for (node = 0; node < nodes; node++) {
        if (t->status[node] < 0 || t->status[node] > 2) return 0;
        if (t->reach.numbers[node] > QGP_NO_REACH) t->status[node] = QGP_FAR;
    }
    return 1;
}

static inline int qgp_has_attribute(int file, const char *name, const char *wanted) {
    char text[16] = {0};
    size_t length;
    return !nc_inq_attlen(file, NC_GLOBAL, name, &length) && length < sizeof text &&
           !nc_get_att_text(file, NC_GLOBAL, name, text) && !strcmp(text, wanted);
}

/* Returns what is wrong with the file, or NULL. */
static inline const char *qgp_load(int file, qgp_table *t) {
    int id;
    if (!qgp_has_attribute(file, "table", "fluid"))
        return "it is not the table fluid. Write that with `qgptables export fluid`";
    if (!qgp_has_attribute(file, "layout", QGP_LAYOUT))
        return "it has a newer layout than this header. Take the qgptables.h that came with it";
    if (qgp_count(file, "energy_centre", &id) > 1)
        return "it holds several models. Choose one with `qgptables export fluid`";
    if (!t || !qgp_read_axes(file, t) || !qgp_read_state(file, t) || !qgp_read_transport(file, t) ||
        !qgp_read_status(file, t))
        return "it is damaged or edited, or memory ran out. Check it with `sha256sum -c fluid.sha256`";
    return NULL;
}

QGP_API qgp_table *qgp_open(const char *path, char *error, size_t error_size) {
    qgp_table *table = (qgp_table *)calloc(1, sizeof *table);
    const char *fault = "it is cut short, or no NetCDF file. Name the file fluid.nc, or export again";
    int file;
    const int code = path ? nc_open(path, NC_NOWRITE, &file) : NC_EINVAL;
    if (code == NC_NOERR) {
        fault = qgp_load(file, table);
        nc_close(file);
    } else if (code > 0) {
        fault = nc_strerror(code); /* the system's own */
    }
    if (!fault) return table;
    if (error) snprintf(error, error_size, "Cannot read %s: %s.", path ? path : "NULL", fault);
    qgp_close(table);
    return NULL;
}

QGP_API void qgp_close(qgp_table *table) {
    if (!table) return;
    free(table->state.numbers);
    free(table->neutral.numbers);
    free(table->transport.numbers);
    free(table->reach.numbers);
    free(table->status);
    free(table);
}

#ifdef __cplusplus
}
#endif

#endif
