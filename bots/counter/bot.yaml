description: Counts the cards and plays what is hardest to answer.
