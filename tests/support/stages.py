from qgptables.pipeline.stage import Job


def compute(stage, results, files):
    """Run one stage in this process, with no cache."""
    own_files = {reference: files[reference] for reference in stage.references}
    job = Job(stage.given(results), own_files, report=lambda _: None)
    return stage.stamp(stage.compute(stage.spec, job), results)


def compute_all(stages, files, results=None):
    """Run the stages in order, on top of these results."""
    results = dict(results or {})
    for stage in stages:
        results[stage.name] = compute(stage, results, files)
    return results
