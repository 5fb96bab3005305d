/* Interpolates the pressure in eos.nc, and prints it in GeV/fm^3.
 *
 *   cc read_eos.c -o read_eos -lnetcdf
 *   ./read_eos tables/v1/eos.nc 0.157 0.21 0 0.04      T, mu_B, mu_Q and mu_S in GeV
 */
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int code) {
    if (code != NC_NOERR) {
        fprintf(stderr, "%s\n", nc_strerror(code));
        exit(1);
    }
}

/* Finds the cell of an axis that holds x, and how far along it x lies. */
static size_t locate(int file, const char *name, double x, double *fraction) {
    int dim, variable;
    size_t size, cell = 0;
    check(nc_inq_dimid(file, name, &dim));
    check(nc_inq_dimlen(file, dim, &size));
    check(nc_inq_varid(file, name, &variable));
    double axis[size];
    check(nc_get_var_double(file, variable, axis));
    if (size < 2 || !(x >= axis[0] && x <= axis[size - 1])) {
        fprintf(stderr, "%s = %g is outside the table, %g to %g GeV\n", name, x, axis[0], axis[size - 1]);
        exit(1);
    }
    while (cell + 2 < size && x > axis[cell + 1]) cell++;
    *fraction = (x - axis[cell]) / (axis[cell + 1] - axis[cell]);
    return cell;
}

int main(int argc, char **argv) {
    const char *axes[4] = {"temperature", "mu_b", "mu_q", "mu_s"};
    size_t start[4], count[4] = {2, 2, 2, 2};
    double fraction[4], corners[16], pressure = 0;
    int file, variable;
    if (argc != 6) {
        fprintf(stderr, "usage: read_eos FILE T MU_B MU_Q MU_S\n");
        return 2;
    }
    check(nc_open(argv[1], NC_NOWRITE, &file));
    for (int a = 0; a < 4; a++) start[a] = locate(file, axes[a], atof(argv[a + 2]), &fraction[a]);
    check(nc_inq_varid(file, "pressure", &variable));
    check(nc_get_vara_double(file, variable, start, count, corners));
    check(nc_close(file));
    for (int corner = 0; corner < 16; corner++) {
        double weight = 1;
        for (int a = 0; a < 4; a++) weight *= (corner >> (3 - a) & 1) ? fraction[a] : 1 - fraction[a];
        pressure += weight * corners[corner];
    }
    printf("%.15g\n", pressure);
    return 0;
}
