"""Where the lattice data and the hadron lists are. Most are others' copies of published tables."""

from qgptables.store.references import Reference

WB_EOS = Reference(
    "vlvovch/Thermal-FIST/ba92c9e6a317223a0bca998f75420a22090b5db8/input/lqcd/WB-EoS.dat",
    "afc1f3e84125d198a7289e5967948ef3ca3f8b670d1e035467c127d0ca459c9f",
    "Wuppertal-Budapest, arXiv:1309.5258",
)
WB_EOS_UNTIL_GEV = 0.51  # the hottest of all the lattice points
WB_BARYON = Reference(
    "osoloque/dqpm-nn-2024/729d42205b3a83f6d520ee54accc5496a730dac8/lattice_data/chiB2.dat",
    "62a9cf7242e62d0bb85d9a356847ea9761bc470b41bc0bded283a6f2ae97d5aa",
    "Wuppertal-Budapest, arXiv:2102.06660",
)
WB_SECOND_ORDER = Reference(
    "vlvovch/Thermal-FIST/ba92c9e6a317223a0bca998f75420a22090b5db8/input/lqcd/WB-chi2-1112.4416.dat",
    "ca0f026399e53369923c2cfef9b786baa4ee8da2cd3b6a13bda7bbfbccdf1bba",
    "Wuppertal-Budapest, arXiv:1112.4416",
)
WB_SECOND_ORDER_UNTIL_GEV = 0.4  # the hottest points of chi2_Q and chi2_S
WB_OFF_DIAGONAL = Reference(
    "vlvovch/Thermal-FIST/ba92c9e6a317223a0bca998f75420a22090b5db8/input/lqcd/WB-chi11-1910.14592.dat",
    "1cf404a14cd9337158de29ee7b0349f516ae15e19d15be071b4d545db2c3ad49",
    "Wuppertal-Budapest, arXiv:1910.14592",
)
WB_HIGHER_ORDER = Reference(
    "vlvovch/Thermal-FIST/ba92c9e6a317223a0bca998f75420a22090b5db8/input/lqcd/WB-chiB-1805.04445.dat",
    "4eaed24a790fee1b4e4988c252231721c157ec3ee91b0eaa538f996dd14754b5",
    "Wuppertal-Budapest, arXiv:1805.04445",
)
WB_FOURTH_ORDER = Reference(
    "mkahangi/HRG-AltExS/764e72119e7d8c503b0f1c5502341bdc980836b9/Lattice/chi4.dat",
    "9ded4b442af4e22b1d4ac1aeff95867ce3d28ef01517c73bcb043cc618d5f040",
    "unlabelled, probably Wuppertal-Budapest, arXiv:1507.04627",
)
WB_FINITE_DENSITY = Reference(
    "mkahangi/HRG-AltExS/764e72119e7d8c503b0f1c5502341bdc980836b9/Lattice/2102.06660/thermo_k4.dat",
    "4dfc80afd037edd299410330e045f5e1d09f7534c3cce9a4843b602323096e7d",
    "Wuppertal-Budapest, arXiv:2102.06660",
)
WB_NEUTRAL = Reference(
    "osoloque/dqpm-nn-2024/729d42205b3a83f6d520ee54accc5496a730dac8/lattice_data/thermo_full_strange.dat",
    "750c4095c0251a6dee29038a009877742da9b53b5d866d8b0e1f4879132eb312",
    "Wuppertal-Budapest, arXiv:2202.05574",
)
HOTQCD_EOS = Reference(
    "ZhouRui-xzit/QCD_EOS_fit/8d2de91f45820d30d5d5ee52e454abfdb88c9d55/"
    "fit_data/hotqcd_1407_6387_table1_eos_origin_yerr.csv",
    "99c9d9319ce27fd58b5d039abcc0baa0ae6bf40f990be2e0afaf2ddeb39091dc",
    "HotQCD, arXiv:1407.6387",
)
HOTQCD_BARYON = Reference(
    "vlvovch/Thermal-FIST/ba92c9e6a317223a0bca998f75420a22090b5db8/input/lqcd/HotQCD-chi2-chi8-2001.08530.dat",
    "4707836b7d5ab4241504d9f008c8de89a0e1c242498bdc5ea81a0d0cbabee26f",
    "HotQCD, arXiv:2001.08530",
)
PARAMETRISATION = Reference(
    "the-nuclear-confectionery/CCAKE/849b69180de5e6e93114e16750938f242ae7a796/"
    "EoS_BQS_Derivatives/Coefficients_Parameters.dat",
    "c2535de46e96798eca16a6ca29e02984a4ed300ed1a0bafffc98868c269a37f6",
    "Noronha-Hostler, Parotto, Ratti and Stafford, arXiv:1902.06723",
)
FREEZE_OUT = Reference(
    "yinshi2018/Chi8/40e55f4418ff3c9a50610e157aba5bf7cb97ce54/data/phase-diagram/freeze-out/star.dat",
    "3e0201f2caf7edf6f31cfe4439e450b08bad796287ca6608dcf1409d760e6009",
    "unlabelled, probably STAR, arXiv:1701.07065",
)
QMHRG2020 = Reference(
    "LatticeQCD/AnalysisToolbox/9370519041b5f3a0fa06df30f5eac6d717467d3c/"
    "latqcdtools/physics/HRGtables/QM_hadron_list_ext_strange_2020.txt",
    "41cd765e183147058ee4a6ed53bd9b8f5d03a0f42384b83cb6a2d5f82e1a563f",
    "HotQCD, arXiv:2107.10011",
)
PDG2025 = Reference(
    "vlvovch/Thermal-FIST/ba92c9e6a317223a0bca998f75420a22090b5db8/input/list/PDG2025/list-isospin-symmetric.dat",
    "02283fe595e991b7cafac8f76f612baee4227d0e32f0cd448807c6e85bdc4c89",
    "PDG 2025, isospin-symmetric, as compiled by Thermal-FIST",
)
_ISS_TABLES = "chunshen1987/iSS/8b3e43b26dade8252e2671907518a0d111625fd1/iSS_tables"
ISS_SMASH = Reference(
    f"{_ISS_TABLES}/pdg-SMASH.dat",
    "46c2bba81d926a5edf6e9ba7c3a3696f2934b5e1183777aed180aee846d5e7ee",
    "SMASH's hadrons as in iSS, arXiv:1606.06642 and arXiv:1409.8164",
)
ISS_SMASH_CHOSEN = Reference(
    f"{_ISS_TABLES}/chosen_particles_SMASH.dat",
    "1c310dfcbf417b98c4bd83beaed50e6c196dd475e67b19942dce6f577dacda06",
    "SMASH's hadrons as in iSS, arXiv:1606.06642 and arXiv:1409.8164",
)
ISS_URQMD = Reference(
    f"{_ISS_TABLES}/pdg-urqmd_v3.3+.dat",
    "37b23dd27ce4976f29a1e48df71fe82ecb8266b6c6f65d56636e463828c6844c",
    "UrQMD 3.3's hadrons as in iSS, arXiv:1409.8164",
)
ISS_URQMD_CHOSEN = Reference(
    f"{_ISS_TABLES}/chosen_particles_urqmd_v3.3+.dat",
    "41bb01ae287e1066543b9a9db312338419f4fb6306fa7c000126fc4ebb69bbc0",
    "UrQMD 3.3's hadrons as in iSS, arXiv:1409.8164",
)

# Others' gases and lists, which test ours.
ISS_SMASH_GAS = Reference(
    f"{_ISS_TABLES}/EOS_tables/HRGEOS_PST-SMASH.dat",
    "53f0206052be26b86199924af1b71836ae662ab79f3e7b3d5bf1caa03959b9ee",
    "iSS, arXiv:1409.8164",
)
ISS_URQMD_GAS = Reference(
    f"{_ISS_TABLES}/EOS_tables/HRGEOS_PST-urqmd_v3.3+.dat",
    "fa9249bbfe89cceb75b1d4bb4ffaa5b8c81476950be8db608bcd1211afb4d069",
    "iSS, arXiv:1409.8164",
)
ISS_SMASH_DENSE_GAS = Reference(
    f"{_ISS_TABLES}/EOS_tables/HRGNEOS_B-SMASH.dat",
    "706a4d9e890cff6a0098be0f0c5a9efdf13e656365d9b5045854e71b49271148",
    "iSS, arXiv:1409.8164",
)
SMASH_3_3 = Reference(
    "smash-transport/smash/d1a1c6cf0a0002ee064eec1b929b9a7c14b3d5bc/input/particles.txt",
    "f33f539965e6ce92e7eabcfbf0dc6dc6170ee54d8c3bd2bfb34fb15391a0126e",
    "SMASH 3.3, arXiv:1606.06642",
)
THERMAL_FIST_SMASH = Reference(
    "vlvovch/Thermal-FIST/ba92c9e6a317223a0bca998f75420a22090b5db8/input/list/SMASH-1.8/list.dat",
    "9a900f2005bc9a209097f8d77deb3cd50277365b26f02a17ca3bc1b21d8ac245",
    "SMASH 1.8's hadrons as in Thermal-FIST, arXiv:1901.05249",
)

ALL = tuple(value for value in list(globals().values()) if isinstance(value, Reference))
