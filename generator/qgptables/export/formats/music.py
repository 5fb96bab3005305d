"""What MUSIC's formats have in common."""

# MUSIC has its own value of hbar c. An energy density in GeV fm^-3, times this, is its GeV^4.
MUSIC_GEV3_FM3 = 0.19733**3
T_POWER = 5  # in EoS 9, 91 and 14, MUSIC interpolates this power of T
FREEZE_OUT_BY_ENERGY = (
    "Freeze out by energy density (use_eps_for_freeze_out 1): by temperature, MUSIC writes an "
    "empty surface here."
)
POINT_MUSIC_HERE = "Set HYDROPROGRAMPATH to this folder, which holds EOS/."
