description: Plays a random honest card whenever it can. The baseline.
