"""What a teacher takes from a contest: a row of grades for each student, and feedback for each entrant."""
