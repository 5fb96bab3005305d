"""A few Wuppertal-Budapest values of each fourth-order susceptibility.

They are from the folder EntroContourEoS/chis of the repository
Lorenzo-Formaggio/GUI-Cosmic-Trajectories-cpp, commit d87caf6e, which credits the collaboration and
names no paper. Near 130 MeV chi_040 is 19% under the hadron gas, because pions are too heavy on
staggered lattices, so the fit adds a generous error to all of them.
"""

import numpy as np

from qgptables.core.units import GEV_PER_MEV
from qgptables.lattice.fit.measurement import Measurement

SOURCE = "Wuppertal-Budapest, as quoted by Formaggio"

# T in MeV, the value, and its error.
_POINTS = {
    "SSSS": [(146, 0.274, 0.004), (161, 0.472, 0.0065), (188, 0.656, 0.011), (203, 0.62, 0.0089)],
    "QSSS": [
        (147, 0.103, 0.00087),
        (162, 0.161, 0.0014),
        (188, 0.212, 0.0021),
        (203, 0.205, 0.0026),
    ],
    "QQSS": [
        (147, 0.0853, 0.0013),
        (161, 0.11, 0.0022),
        (188, 0.111, 0.0025),
        (203, 0.101, 0.0022),
    ],
    "QQQS": [
        (147, 0.0641, 0.0016),
        (161, 0.073, 0.0015),
        (188, 0.0635, 0.0015),
        (202, 0.0532, 0.0017),
    ],
    "QQQQ": [
        (133, 0.386, 0.0099),
        (148, 0.338, 0.011),
        (163, 0.246, 0.012),
        (188, 0.157, 0.0096),
        (223, 0.119, 0.0077),
        (290, 0.116, 0.0048),
    ],
    "BSSS": [
        (147, -0.0812, 0.0022),
        (161, -0.153, 0.004),
        (188, -0.218, 0.0049),
        (202, -0.206, 0.004),
    ],
    "BQSS": [
        (149, -0.0156, 0.00075),
        (162, -0.0336, 0.00068),
        (188, -0.0607, 0.00071),
        (201, -0.0602, 0.00055),
    ],
    "BQQS": [
        (149, -0.0166, 0.00087),
        (162, -0.0248, 0.0012),
        (188, -0.0311, 0.00082),
        (201, -0.0299, 0.00099),
    ],
    "BQQQ": [
        (149, 0.0299, 0.0018),
        (163, 0.0256, 0.0011),
        (188, 0.0173, 0.00031),
        (202, 0.0183, 0.0003),
    ],
    "BBSS": [
        (148, 0.053, 0.0039),
        (162, 0.0828, 0.0054),
        (187, 0.0953, 0.0057),
        (201, 0.0865, 0.0048),
    ],
    "BBQS": [
        (149, 0.00666, 0.00082),
        (162, 0.0126, 0.00093),
        (188, 0.0228, 0.00057),
        (202, 0.0221, 0.00049),
    ],
    "BBQQ": [
        (149, 0.0363, 0.0014),
        (163, 0.044, 0.0019),
        (188, 0.0377, 0.00079),
        (202, 0.0352, 0.00077),
    ],
    "BBBS": [
        (148, -0.0507, 0.008),
        (161, -0.0593, 0.0065),
        (188, -0.0492, 0.0047),
        (201, -0.0425, 0.0035),
    ],
    "BBBQ": [(149, 0.0179, 0.004), (162, 0.0125, 0.0022), (188, 0.000456, 0.0007)],
    "BBBB": [
        (148, 0.0721, 0.012),
        (162, 0.0924, 0.016),
        (187, 0.0458, 0.0066),
        (201, 0.0376, 0.004),
    ],
}


def _measurement(name: str) -> Measurement:
    t_mev, value, error = np.transpose(_POINTS[name])
    return Measurement(name, SOURCE, t_mev * GEV_PER_MEV, value, error)


MEASUREMENTS = [_measurement(name) for name in _POINTS]
