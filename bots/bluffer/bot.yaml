description: Plays every Wild Draw Four at once, and challenges half of those it faces.
