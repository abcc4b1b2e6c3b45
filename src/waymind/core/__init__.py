"""What every layer shares: vectors, errors, input checks, kernels and threads."""
