"""A whole default `reconstruct` against ana_cont's MaxEnt on the same input, and at 1000 times.

It needs `pip install ana_cont`.
"""

import contextlib
import io
import time
import tracemalloc
import warnings

import numpy as np
from ana_cont.continuation import AnalyticContinuationProblem
from threadpoolctl import threadpool_limits

from qgptables import Correlator, Kernel, reconstruct
from qgptables.spectra.data import mocks
from qgptables.spectra.data.families import draw_mock
from qgptables.spectra.product.settings import SpectraSettings
from qgptables.store.recipe_file import default_section

COLD_BETA = 1000  # ana_cont's fermionic kernel at so low a temperature is exp(-w tau)
SETTINGS = SpectraSettings.model_validate(default_section("spectra"))
MOCKS = 6  # of each family: ana_cont stalls for minutes on some
SAMPLES = 1000
GIVING_UP = (RuntimeError, RuntimeWarning, TypeError)


def maxent(correlator, kernel, omega):
    """With a period, its bosonic kernel is the nearest that it has. It takes no covariance."""
    beta = kernel.period or COLD_BETA
    problem = AnalyticContinuationProblem(
        im_axis=correlator.tau,
        re_axis=omega,
        im_data=correlator.value,
        kernel_mode="time_bosonic" if kernel.period else "time_fermionic",
        beta=beta,
    )
    # ana_cont works in omega times beta.
    flat_model = np.full(len(omega), correlator.value[0] / (omega[-1] * beta))
    # On some inputs it gives up. Its time until then still counts.
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(*GIVING_UP):
        best, _ = problem.solve(
            "maxent_svd",
            optimizer="newton",
            model=flat_model,
            stdev=correlator.error,
            interactive=False,
            verbose=False,
            alpha_determination="chi2kink",
            alpha_start=1e12,
            alpha_end=1,  # it stalls below
        )
        return 2 * np.pi * best.A_opt
    return np.full(len(omega), np.nan)


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start


def compare(title, inputs):
    """Print the times, and return each method's rho."""
    spectra = []
    seconds = []
    for correlator, kernel in inputs:
        ours, our_seconds = timed(reconstruct, correlator, kernel)
        theirs, their_seconds = timed(maxent, correlator, kernel, ours["omega"].values)
        spectra.append((ours["rho"], theirs))
        seconds.append((our_seconds, their_seconds))
    ours, theirs = np.transpose(seconds)
    print(
        f"{title}: median {np.median(ours):.2f} s, at most {ours.max():.2f} s; "
        f"ana_cont takes {np.median(theirs / ours):.1f}x, and at least {min(theirs / ours):.1f}x",
        flush=True,
    )
    return spectra


def time_samples(truth, correlator):
    rng = np.random.default_rng(0)
    samples = rng.multivariate_normal(correlator.value, correlator.covariance, SAMPLES)

    def for_each():
        return reconstruct(
            Correlator.from_samples(correlator.tau, samples, "bootstrap"), truth.kernel
        )

    all_seconds = min(timed(for_each)[1] for _ in range(5))
    one_seconds = min(timed(reconstruct, correlator, truth.kernel)[1] for _ in range(5))
    print(f"Results for {SAMPLES} samples take {all_seconds / one_seconds:.2f}x one reconstruction")


def main():
    np.trapz = np.trapezoid  # noqa: NPY201 - ana_cont 1.1.2 still calls it
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    survey = SETTINGS.survey
    random_mocks = mocks.random_mocks(
        survey.peaks,
        SETTINGS.benchmark.tau(),
        count=survey.spectra,
        noise=survey.noise,
        seed=survey.seed,
    )
    spectra = compare("survey", [(mock.correlator, mocks.KERNEL) for mock in random_mocks])
    errors = [
        mocks.relative_error(
            np.array(both), mocks.breit_wigner(mock.peaks, both[0]["omega"].values)
        )
        for mock, both in zip(random_mocks, spectra, strict=True)
    ]
    print("  median error of rho: {:.3f}, and ana_cont's {:.3f}".format(*np.median(errors, axis=0)))

    for name in SETTINGS.mocks.families:
        drawn = [draw_mock(SETTINGS.families[name], seed) for seed in range(MOCKS)]
        compare(name, [(correlator, truth.kernel) for truth, correlator in drawn])

    time_samples(*draw_mock(SETTINGS.families["broad_peak"], seed=0))

    tau = np.linspace(0, 10, 1000)
    value = mocks.exact_correlator(random_mocks[0].peaks, tau)
    long = mocks.noisy(tau, value, survey.noise, np.random.default_rng(0))
    tracemalloc.start()
    _, seconds = timed(reconstruct, long, Kernel())
    print(f"1000 times: {seconds:.1f} s and {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
