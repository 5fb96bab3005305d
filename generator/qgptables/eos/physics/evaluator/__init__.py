"""The pressure of a stored model with its first two derivatives, compiled and without torch.

The kernels release the GIL and start no threads, so they are safe in thread pools and forked
processes.
"""
