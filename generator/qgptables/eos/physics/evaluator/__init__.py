"""The pressure of a stored model with its first two derivatives, compiled and without torch.

The tests hold it to the torch model in `training/`, which is written independently.

Numba's cache notices a change only in a function's own file. So, `exponential` apart, no compiled
function uses another file's code or constants: `pressure` joins them in Python, on whole batches.
They release the GIL and start no threads, so they are safe in thread pools and forked processes.
"""
