"""The thread budget, the pool, batching and the heap."""
