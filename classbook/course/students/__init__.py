"""Who is in a class, and what each handed in: downloads and rosters."""
