"""Recording what an assignment's checks give on its solution, so that no key need hold that."""
