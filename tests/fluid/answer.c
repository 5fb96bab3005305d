/* Usage: answer FILE. Reads cells of four doubles, and writes each one's two structs as doubles. */
#include "qgptables.h"

int main(int count, char **words) {
    char error[300];
    double cell[4];
    qgp_table *table = qgp_open(count > 1 ? words[1] : NULL, error, sizeof error);
    if (!table) {
        fputs(error, stderr);
        return 1;
    }
    while (fread(cell, sizeof cell, 1, stdin)) {
        const qgp_state s = qgp_state_at(table, cell[0], cell[1], cell[2], cell[3]);
        const qgp_transport t = qgp_transport_at(table, cell[0], cell[1], cell[2], cell[3]);
        const double fields[] = {
            s.temperature, s.mu_b, s.mu_q, s.mu_s, s.pressure, s.entropy_density, s.cs2,
            (double)s.status, t.eta_over_s, t.zeta_over_s, t.eta_t_over_enthalpy,
            t.zeta_t_over_enthalpy, t.sigma_over_t, t.tau_shear, t.tau_bulk, t.tau_diffusion,
            t.kappa_bb, t.kappa_qq, t.kappa_ss, t.kappa_bq, t.kappa_bs, t.kappa_qs,
            t.chi_bb, t.chi_qq, t.chi_ss, t.chi_bq, t.chi_bs, t.chi_qs, (double)t.status};
        fwrite(fields, sizeof fields, 1, stdout);
    }
    qgp_close(table);
    return 0;
}
