"""Playing games between real processes: their pipes, their clocks and their faults."""
