description: Searches sampled worlds, in C. The strongest example.
