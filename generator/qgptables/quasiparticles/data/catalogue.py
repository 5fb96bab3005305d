"""Reference data that only the quasi-particle checks and plots read."""

from qgptables.store.references import Reference

_AUTHORS = "osoloque/dqpm-nn-2024/729d42205b3a83f6d520ee54accc5496a730dac8/"
_JETSCAPE = "j-f-paquet/money_plot_sims_prl/6d9a01d80d6d7028736c84ec3d30f850c13200d3/calculations/"
_SETUP_A = "setup A of the authors of arXiv:2311.15984"

AUTHORS_THERMODYNAMICS = Reference(
    _AUTHORS + "setups/setupA/aset_eos_3.txt",
    "3545b531bedda0c02f7a07c06625f803f5d727df17595301cf6c82513a3f74a8",
    _SETUP_A,
)
AUTHORS_MASSES = Reference(
    _AUTHORS + "setups/setupA/aset_masses_3.txt",
    "5a4d653702a30ef8115ef0ba9b0e19911254683774eae24d29def708afe47ad3",
    _SETUP_A,
)
AUTHORS_WIDTHS = Reference(
    _AUTHORS + "setups/setupA/aset_width_3.txt",
    "d24494f5d901b6cc580e3faa5e4bdb7069c036a16f1c845ba6f234cd6ae31ce2",
    _SETUP_A,
)
AUTHORS_COUPLING = Reference(
    _AUTHORS + "setups/setupA/aset_g2.txt",
    "0886bc141e4c815fb1a472e32d457205926100caddb19f1490ecbb0e03446078",
    _SETUP_A,
)
AUTHORS_SHEAR = Reference(
    _AUTHORS + "setups/setupA/ag_etas_dms0.03.txt",
    "33250cc338777a8a24c37ea10261f25fa3ad2587fa1c1e63ca12693bb696eb55",
    _SETUP_A,
)
AUTHORS_CONDUCTIVITY = Reference(
    _AUTHORS + "setups/setupA/ag_sigmaT_dms0.03.txt",
    "74ad30e5f3d4fafdda14880d29724d013be24b6c97bacba038329ba3cd131ee4",
    _SETUP_A,
)
AUTHORS_DQPM = Reference(
    _AUTHORS + "EoS_data/dqpm15_mass/jul/massQP21_mu0.dat",
    "41376e128cf9f29000aef3d5f7fa4532a7806f54ee41d98bd315a3df93d323c4",
    "the DQPM as used in arXiv:2311.15984",
)
JETSCAPE_SHEAR = Reference(
    _JETSCAPE + "eta_over_s_vs_T.dat",
    "e2770b0d7f66799acf9da07e13514e02a84aad3def5dc78d8d5ad84ac8872734",
    "JETSCAPE, 90% credible",
)
JETSCAPE_BULK = Reference(
    _JETSCAPE + "zeta_over_s_vs_T.dat",
    "437b61172e8dc35892dd0c9ee567b8ff65bb04b0ea55e6f108e451644734f88a",
    "JETSCAPE, 90% credible",
)
HOLOGRAPHIC_CONDUCTIVITY = Reference(
    "LipeiDu/BEShydro/95e1be9ccf45ada732c3c45198598ccd8767a11d/input/coefficients/sigmaB.dat",
    "7d209663ea64e5ff4ac3ec2fe72b93aabd32437e02c9a7e5a9eaf88af1faefe3",
    "a holographic model, probably that of arXiv:1507.06972",
)
ALPHA_S_QUENCHED = Reference(
    _AUTHORS + "EoS_data/lQCD_as/alpha_s_gluon_data_lQCD.dat",
    "faf53543b02801b62ed1bd790b84e0e0a76157f2992c69579cf4910038ab47a3",
    "lattice, Nf = 0",
)
ALPHA_S_TWO = Reference(
    _AUTHORS + "EoS_data/lQCD_as/alpha_s_nf2_kazmarek.dat",
    "615783cc035178a9c8372afe21b7151c93b897283e97bec1395b6041af69e846",
    "lattice, Nf = 2",
)
ALPHA_S_THREE = Reference(
    _AUTHORS + "EoS_data/lQCD_as/alpha_s_nf3.dat",
    "f71b7ccbfebb2180ad19539eb1da058a638980c68e04d2f0f21ddadae9d87af4",
    "lattice, Nf = 2+1",
)

ALL = tuple(value for value in list(globals().values()) if isinstance(value, Reference))
