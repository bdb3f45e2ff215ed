"""Both assignments end to end: experiments, figures and write-ups."""
